//! YOLO: a text file for each picture, with lines of class, middle and size in shares of the picture.

use std::collections::HashMap;

use itertools::Itertools;
use ocellus_core::{At, DataError, Error, Rect, Result};
use ocellus_dataset::{Source, Suspect, names, number, text};
use yaml_rust2::scanner::TokenType::{
    Alias, BlockEnd, BlockMappingStart, BlockSequenceStart, FlowMappingEnd, FlowMappingStart,
    FlowSequenceEnd, FlowSequenceStart,
};
use yaml_rust2::scanner::{Scanner, Token};
use yaml_rust2::{Yaml, YamlLoader};

use crate::record::{Reading, Record, between, sized};

const DEEPEST: usize = 64;
const MOST_ALIASES: usize = 8;

/// Reads the text if it is a YOLO file. An empty one is a picture without objects.
pub fn read(text: &str, labels: &HashMap<usize, String>, reading: &mut Reading) -> bool {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let lines = lines.map(|(number, line)| (number, parse_line(line))).collect_vec();
    if !lines.is_empty() && lines.iter().all(|(_, parsed)| parsed.is_err()) && !starts_like_a_box(text) {
        return false;
    }
    let mut boxes = Vec::new();
    for (number, parsed) in lines {
        let place = reading.place(number);
        let Some((class, rect)) = reading.keep(&place, parsed) else { continue };
        if !labels.is_empty() && !labels.contains_key(&class) {
            reading
                .suspects
                .push(Suspect::new(&place, format!("class {class} has no name; called by its number")));
        }
        let label = labels.get(&class).cloned().unwrap_or_else(|| class.to_string());
        boxes.extend(reading.object(place, Ok((&label, rect, false))));
    }
    let picture = names::stem(reading.file).to_owned();
    reading.records.push(Record { picture, is_relative: true, boxes, ..Record::default() });
    true
}

fn starts_like_a_box(text: &str) -> bool {
    let words = text.trim_start().lines().next().unwrap_or_default().split_whitespace().collect_vec();
    words.len() >= 4 && words[0].parse::<usize>().is_ok()
}

/// A box, perhaps with a score after it, or an outline, of which the bounds are taken.
fn parse_line(line: &str) -> Result<(usize, Rect)> {
    let numbers: Vec<f32> =
        line.split_whitespace().map(|word| number(&word.replace(',', "."))).collect::<Result<_>>()?;
    let rect = match numbers[1..] {
        [x, y, width, height] | [x, y, width, height, _] => {
            sized([x - width / 2.0, y - height / 2.0, width, height])
        }
        ref points if points.len() >= 6 && points.len() % 2 == 0 => {
            let bound = |axis: usize, pick: fn(f32, f32) -> f32| {
                points[axis..].iter().step_by(2).copied().fold(points[axis], pick)
            };
            between([bound(0, f32::min), bound(1, f32::min), bound(0, f32::max), bound(1, f32::max)])
        }
        _ => {
            return Err(
                DataError::NotShapedAs { what: "the line", wanted: "`class x y width height`" }.into()
            );
        }
    };
    match numbers[0] {
        _ if rect.width.max(rect.height) > 2.0 => Err(DataError::BoxInPixels.into()),
        class if class >= 0.0 && class.fract() == 0.0 => Ok((class as usize, rect)),
        class => Err(DataError::NotAClassNumber { class }.into()),
    }
}

/// The name of each class number, from `data.yaml`, `classes.txt` or the like. Empty if there is no such file.
pub fn labels(source: &Source) -> Result<HashMap<usize, String>> {
    let mut files = source.other_files.iter().sorted_by_key(|file| file.matches('/').count());
    let found = files.find_map(|file| labels_in(source, file).at(file).transpose());
    found.unwrap_or_else(|| Ok(HashMap::new()))
}

fn labels_in(source: &Source, file: &str) -> Result<Option<HashMap<usize, String>>> {
    let content = || Ok::<_, Error>(text(&source.read(file)?)?.into_owned());
    match (names::stem(file).to_lowercase().as_str(), names::extension(file).as_str()) {
        (_, "yaml" | "yml") => {
            let unreadable =
                || DataError::NotShapedAs { what: "`names`", wanted: "a list, or a table by number" }.into();
            let content = Some(content()?).filter(|content| content.contains("names"));
            content.as_deref().map_or(Ok(()), check_yaml)?;
            content.map(|content| from_yaml(&content).ok_or_else(unreadable)).transpose()
        }
        ("classes" | "labels", "txt") | (_, "names" | "labels") => {
            Ok(Some(content()?.trim_end().lines().map(|line| line.trim().to_owned()).enumerate().collect()))
        }
        _ => Ok(None),
    }
}

/// The loader recurses, and copies whatever an alias stands for, so a few lines could exhaust it.
fn check_yaml(text: &str) -> Result<()> {
    let (mut depth, mut aliases) = (0, 0);
    for Token(_, kind) in Scanner::new(text.chars()) {
        match kind {
            BlockSequenceStart | BlockMappingStart | FlowSequenceStart | FlowMappingStart => depth += 1,
            BlockEnd | FlowSequenceEnd | FlowMappingEnd => depth -= 1,
            Alias(_) => aliases += 1,
            _ => {}
        }
        let past = |most, what| DataError::PastLimit { format: "YAML", most, what };
        (aliases <= MOST_ALIASES).ok_or(past(MOST_ALIASES, "aliases"))?;
        (depth <= DEEPEST as isize).ok_or(past(DEEPEST, "nested levels"))?;
    }
    Ok(())
}

fn from_yaml(text: &str) -> Option<HashMap<usize, String>> {
    let name = |name: &Yaml| name.as_str().map(str::to_owned).or_else(|| Some(name.as_i64()?.to_string()));
    match &YamlLoader::load_from_str(text).ok()?.first()?["names"] {
        Yaml::Array(names) => {
            names.iter().enumerate().map(|(class, text)| Some((class, name(text)?))).collect()
        }
        Yaml::Hash(names) => {
            names.iter().map(|(class, text)| Some((name(class)?.parse().ok()?, name(text)?))).collect()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yaml_that_could_exhaust_the_loader_is_refused() {
        assert_eq!(check_yaml("names: [cat, dog]\ndownload: |\n  glob('*.jpg')\n"), Ok(()));
        assert!(
            check_yaml(&format!("a: &a [x, x]\nnames: [{}]", "*a, ".repeat(9)))
                .unwrap_err()
                .cause
                .contains("alias")
        );
        assert!(
            check_yaml(&format!("names:\n{}x", "- ".repeat(10_000))).unwrap_err().cause.contains("nested")
        );
    }
}
