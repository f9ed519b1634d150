//! Using a saved model.

use std::fs;

use ocellus::image::DynamicImage;
use serde_json::Value;

use crate::project::{Project, SVM};

fn trained() -> Project {
    let project = Project::unpacked();
    project.run("--only svm");
    project
}

#[test]
fn the_command_the_library_and_the_run_agree() {
    let project = trained();
    project.ok("export out");
    let tested = project.read("out/export/models/svm-test.csv");
    let printed = project.ok(&format!("predict {SVM} faces"));
    let model = ocellus::load(project.path(SVM)).unwrap();
    assert_eq!((printed.lines().next(), printed.lines().count()), (Some("path,label,score"), 201));
    for row in tested.lines().skip(1) {
        let [path, _, label, face, nonface] = row.split(',').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let score: f64 = if label == "face" { face } else { nonface }.parse().unwrap();
        assert!(printed.contains(&format!("faces/{path},{label},{score:?}\n")), "{row}");
        let image: &DynamicImage = &ocellus::image::open(project.path("faces").join(path)).unwrap();
        let prediction = model.predict(image).unwrap();
        assert_eq!((prediction.label.as_str(), prediction.score), (label, score));
    }
}

#[test]
fn bad_pictures_are_named_and_the_others_still_get_their_rows() {
    let project = trained();
    project.write("mixed/broken.png", "broken");
    project.draw("mixed/large.png", 40, |at| at as u8);
    let (rows, errors) = project.ends_with(1, &format!("predict {SVM} mixed nowhere faces/face/00.png"));
    assert!(rows.lines().count() == 2 && rows.contains("faces/face/00.png,face,"), "{rows}");
    assert!(
        ["broken.png", "large.png: the picture is 40 x 40", "nowhere"]
            .iter()
            .all(|part| errors.contains(part))
    );
}

#[test]
fn a_score_below_the_minimum_is_unsure() {
    let printed = trained()
        .ok(&format!("predict {SVM} sample/faces.zip --format json --probabilities --min-score 0.99"));
    let rows: Vec<Value> = serde_json::from_str(&printed).unwrap();
    let number = |row: &Value, at| row.pointer(at).unwrap().as_f64().unwrap();
    assert!(rows.iter().all(|row| (row["label"] == "unsure") == (number(row, "/score") < 0.99)));
    assert!(rows.iter().any(|row| row["label"] == "unsure") && rows.iter().any(|row| row["label"] == "face"));
    let total = number(&rows[0], "/probabilities/face") + number(&rows[0], "/probabilities/nonface");
    assert!((total - 1.0).abs() < 1e-12);
}

#[test]
fn sorting_copies_and_never_overwrites() {
    let project = trained();
    project.write("sorted/face/00.png", "mine");
    for _ in 0..2 {
        project.ok(&format!("predict {SVM} faces/face/00.png --sort-into sorted"));
    }
    assert_eq!((project.read("sorted/face/00.png").as_str(), project.files("sorted").len()), ("mine", 2));
    let [copy, original] =
        ["sorted/face/00-2.png", "faces/face/00.png"].map(|name| fs::read(project.path(name)).unwrap());
    assert_eq!(copy, original);
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_a_page() {
    let project = Project::unpacked();
    fs::rename(project.path("faces/nonface"), project.path("faces/=1+<b>")).unwrap();
    project.run("--only svm");
    assert!(project.ok(&format!("predict {SVM} faces")).contains(",'=1+<b>,"));
    assert!(!project.read("out/report.html").contains("=1+<b>"));
}

#[test]
fn evaluating_sets_the_training_pictures_apart() {
    let project = trained();
    project.ok(&format!("evaluate {SVM} sample/faces.zip --out again"));
    let [run, again] =
        ["out", "again"].map(|out| project.json(&format!("{out}/results.json"))["models"]["svm"].take());
    assert_eq!(again["test"]["samples"], 200);
    assert_eq!(again["test_unseen"], run["test"]);
}

#[test]
fn inspecting_needs_only_the_file() {
    let facts: Value = serde_json::from_str(&trained().ok(&format!("inspect {SVM} --format json"))).unwrap();
    assert_eq!([&facts["family"], &facts["input"], &facts["classes"][1]], ["svm", "25 x 25 grey", "nonface"]);
}
