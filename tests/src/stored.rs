//! What an earlier format version stored still opens whole. `fixtures/stored/README.md` says how to add one.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::project::{Project, repository};

fn versions() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(repository("tests/fixtures/stored")).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
}

#[test]
fn every_stored_model_gives_its_recorded_predictions() {
    let project = Project::new("");
    let mut checked = 0;
    for version in versions() {
        let results: ocellus::Results =
            serde_json::from_slice(&fs::read(version.join("results.json")).unwrap()).unwrap();
        for name in results.models.keys() {
            project.write("model.ocellus", fs::read(version.join(format!("{name}.ocellus"))).unwrap());
            let now: Value =
                serde_json::from_str(&project.ok("evaluate model.ocellus sample/faces.zip --format json"))
                    .unwrap();
            let (now, then) =
                (&now["models"]["model"]["test_unseen"], results.models[name].test.as_ref().unwrap());
            assert_eq!(now["correct"], then.correct, "{name}");
            assert!((now["log_loss"].as_f64().unwrap() - then.log_loss).abs() < 1e-3, "{name}");
            checked += 1;
        }
    }
    assert!(checked >= 5);
}

#[test]
fn every_stored_detector_finds_its_recorded_boxes() {
    let project = Project::new("");
    for version in versions() {
        project.write("detector.ocellus", fs::read(version.join("detector.ocellus")).unwrap());
        let now = project.ok("detect detector.ocellus sample/astronaut.png --threshold all");
        let then = fs::read_to_string(version.join("detector.csv")).unwrap();
        let best = |table: &str| -> Vec<f64> {
            table.lines().nth(1).unwrap().split(',').skip(2).map(|cell| cell.parse().unwrap()).collect()
        };
        assert!(best(&now).iter().zip(best(&then)).all(|(a, b)| (a - b).abs() < 0.1), "{now}");
    }
}
