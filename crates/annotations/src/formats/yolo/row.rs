//! One line of a YOLO file: a class, and a box, an outline or a pose in shares of the picture.

use itertools::Itertools;
use ocellus_core::{DataError, Rect, Result};
use ocellus_dataset::spelling::folded;
use ocellus_dataset::{names, number};

use super::settings::Settings;
use crate::geometry::{bounds, centred};

/// A class's name is looked for among the first so many words.
const LONGEST_NAME: usize = 8;
/// No share is larger, even of a box that hangs over the edge.
const LARGEST_SHARE: f32 = 2.0;

pub struct Row {
    pub label: String,
    pub rect: Rect,
    pub remark: Option<String>,
}

pub fn parse(line: &str, settings: &Settings) -> Result<Row> {
    let words = words(line);
    let (label, remark, rest) = class(&words, settings)?;
    let numbers: Vec<f32> = rest.iter().map(|word| number(word)).try_collect()?;
    let rect = match *numbers {
        [x, y, width, height, ref more @ ..] if more.len() <= 1 || are_keypoints(more, settings) => {
            centred([x, y, width, height])
        }
        // An odd number at the end is a score.
        [_, _, _, _, _, _, ..] => bounds(numbers.iter().copied().tuples().map(Ok))?,
        _ => return Err(misshapen().into()),
    };
    (rect.width.max(rect.height) <= LARGEST_SHARE).ok_or(DataError::BoxInPixels)?;
    Ok(Row { label, rect, remark })
}

pub fn is_blank(line: &str) -> bool {
    line.trim_start().starts_with('#') || line.chars().all(is_separator)
}

pub fn has_numbers(line: &str) -> bool {
    words(line).iter().filter(|word| number(word).is_ok()).count() > 1
}

pub fn starts_like_one(line: &str) -> bool {
    let words = words(line);
    words.len() >= 4
        && (words[0].parse::<usize>().is_ok() || words.iter().rev().take(4).all(|it| number(it).is_ok()))
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || ",;|".contains(letter)
}

/// Commas are decimal ones if the line has no points and has its five words without them.
fn words(line: &str) -> Vec<String> {
    let split = |keeps_commas: bool| {
        let words = line.split(|letter| is_separator(letter) && !(keeps_commas && letter == ','));
        words.map(|word| word.trim_matches([',', '"'])).filter(|word| !word.is_empty()).collect_vec()
    };
    let words =
        Some(line).filter(|line| !line.contains('.')).map(|_| split(true)).filter(|words| words.len() >= 5);
    words.unwrap_or_else(|| split(false)).iter().map(|word| word.replace(',', ".")).collect()
}

/// The label that the first words give, what is odd about it, and the other words.
fn class<'a>(words: &'a [String], settings: &Settings) -> Result<(String, Option<String>, &'a [String])> {
    let (first, rest) = words.split_first().ok_or_else(misshapen)?;
    let remark = |remark: String| (!settings.names.is_empty()).then_some(remark);
    let known = |count: usize| {
        let written = folded(&words[..count].join(" "));
        Some((settings.names.values().find(|name| folded(name) == written)?.clone(), None, &words[count..]))
    };
    // A name may start with a number, as `50 km` does, and a broken row may too.
    let is_named = words.iter().take(LONGEST_NAME).any(|word| number(word).is_err());
    let longest = if is_named { words.len().saturating_sub(4).min(LONGEST_NAME) } else { 0 };
    if let Some(found) = (1..=longest).rev().find_map(known) {
        return Ok(found);
    }
    match number(first) {
        Ok(class) if class < 0.0 || class.fract() != 0.0 => Err(DataError::NotAClassNumber { class }.into()),
        Ok(class) => Ok(match settings.names.get(&(class as usize)) {
            Some(name) => (name.clone(), None, rest),
            None => (
                class.abs().to_string(),
                remark(format!("class {class} has no name; called by its number")),
                rest,
            ),
        }),
        Err(_) if words.iter().any(|word| names::is_picture(word)) => Err(misshapen().into()),
        Err(_) => {
            let (name, rest) = words.split_at(words.iter().take_while(|word| number(word).is_err()).count());
            let name = name.join(" ");
            Ok((name.clone(), remark(format!("`{name}` is not among the classes; kept")), rest))
        }
    }
}

/// Without `kpt_shape`, only their marks of visibility tell keypoints from an outline.
fn are_keypoints(values: &[f32], settings: &Settings) -> bool {
    if let Some(count) = settings.keypoint_values {
        return values.len().checked_sub(count).is_some_and(|spare| spare <= 1);
    }
    let (points, []) = values.as_chunks::<3>() else { return false };
    let has_marks = points.iter().all(|[_, _, mark]| [0.0, 1.0, 2.0].contains(mark));
    has_marks && (values.len() % 2 == 1 || values.contains(&2.0) || values.iter().all(|&value| value == 0.0))
}

fn misshapen() -> DataError {
    DataError::NotShapedAs { what: "the line", wanted: "`class x y width height`" }
}
