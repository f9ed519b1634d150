//! Numbers and names as a reader wants them.

use itertools::Itertools;
use serde_json::Value;

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A figure in 0…1 that is not read as a share of the pictures, such as an area under a curve.
pub fn decimal(value: f64) -> String {
    format!("{value:.3}")
}

/// A cross-validated score, where the fourth place often decides.
pub fn score(value: f64) -> String {
    format!("{value:.4}")
}

/// With commas between thousands.
pub fn count(count: usize) -> String {
    count.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// "1 picture", "2 pictures".
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A number of any size: whole ones in full, others to three significant digits.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    match value.abs() {
        0.0 => "0".to_owned(),
        0.001..1000.0 => rounded.to_string(),
        1000.0..1e9 => {
            format!("{}{}", if value < 0.0 { "-" } else { "" }, count(value.abs().round() as usize))
        }
        _ => format!("{rounded:e}"),
    }
}

pub fn setting(value: &Value) -> String {
    match (value.as_str(), value.as_f64()) {
        (Some(text), _) => text.to_owned(),
        (_, Some(value)) => number(value),
        _ => value.to_string(),
    }
}

/// `log_loss` as "log loss".
pub fn words(name: &str) -> String {
    name.replace('_', " ")
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The text in at most `most` characters. The middle goes, since names tend to differ at their ends.
pub fn shortened(text: &str, most: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= most {
        return text.to_owned();
    }
    let tail = most.saturating_sub(1) / 2;
    let head = most.saturating_sub(1) - tail;
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

/// Without the characters that steer a terminal, break a line, reorder the text around or make XML invalid.
pub fn printable(text: &str) -> String {
    let steers = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
    text.replace(|c: char| c.is_control() || steers(c), "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits_at_any_size() {
        let shown = [0.0, 4.8329, 0.008859, 1e-5, 2.6e-4, 250.0, 49152.0, -1234.0, 3.21e12].map(number);
        assert_eq!(shown, ["0", "4.83", "0.00886", "1e-5", "2.6e-4", "250", "49,152", "-1,234", "3.21e12"]);
    }

    #[test]
    fn a_long_name_keeps_both_ends() {
        assert_eq!(shortened("größenwahn-01", 7), "grö…-01");
    }
}
