//! What a run reports, rounded so that it holds on any processor.

use insta::{assert_json_snapshot, assert_snapshot};
use serde_json::Value;

use crate::project::{Project, STUDY};

fn round(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            *value = format!("{:.2}", number.as_f64().unwrap()).into()
        }
        Value::Array(items) => items.iter_mut().for_each(round),
        Value::Object(table) => table.values_mut().for_each(round),
        _ => {}
    }
}

fn round_text(text: &str) -> String {
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let piece = |piece: &str| {
        let figure = piece.trim_end_matches(|letter| !is_numeric(letter));
        match figure.parse::<f64>() {
            Ok(number) if figure.starts_with("0.") && !figure.starts_with("0.00") => {
                format!("{number:.2}{}", &piece[figure.len()..])
            }
            _ => piece.to_owned(),
        }
    };
    text.split_inclusive(|letter| !is_numeric(letter)).map(piece).collect()
}

#[test]
fn the_results_and_the_report_of_a_small_study() {
    let project = Project::new(STUDY);
    project.run("");
    let mut results = project.json("out/results.json");
    round(&mut results);
    assert_json_snapshot!("results", results);
    let report = project.read("out/report.md");
    assert_snapshot!("report", round_text(&report));
    let figures = report.split("](").skip(1).filter_map(|link| link.split([')', ' ']).next());
    assert!(
        figures
            .filter(|link| link.starts_with("figures/"))
            .all(|link| project.path("out").join(link).exists())
    );
}

#[test]
fn the_quickstart_finds_the_astronauts_face() {
    let project = Project::new("");
    let pipeline = crate::project::repository("pipelines/quickstart.toml");
    assert!(project.command("run --out out").arg(pipeline).output().unwrap().status.success());
    let results = project.json("out/results.json");
    assert_eq!(results["scans"]["astronaut"]["found"], 1);
    assert!(results["models"]["svm-pixels"]["test"]["accuracy"].as_f64().unwrap() >= 0.9);
}
