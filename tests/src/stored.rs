//! What an earlier format version stored still opens whole. `fixtures/stored/README.md` says how to add one.

use std::fs;
use std::path::PathBuf;

use ocellus::core::Part;
use ocellus::image::{DynamicImage, ImageBuffer, Luma};
use ocellus::{Model, ModelFile, Predictor, Sought};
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
    for version in versions().filter(|version| version.join("results.json").exists()) {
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
    for version in versions().filter(|version| version.join("detector.ocellus").exists()) {
        project.write("detector.ocellus", fs::read(version.join("detector.ocellus")).unwrap());
        let now = project.ok("detect detector.ocellus sample/astronaut.png --threshold all");
        let then = fs::read_to_string(version.join("detector.csv")).unwrap();
        let best = |table: &str| -> Vec<f64> {
            table.lines().nth(1).unwrap().split(',').skip(2).map(|cell| cell.parse().unwrap()).collect()
        };
        assert!(best(&now).iter().zip(best(&then)).all(|(a, b)| (a - b).abs() < 0.1), "{now}");
    }
}

#[test]
fn a_stored_fault_finder_and_a_stored_familiarity_give_their_recorded_answers() {
    let project = Project::new("");
    for name in ["parts", "wary"] {
        let path = |extension| repository(&format!("tests/fixtures/stored/3-anomaly/{name}.{extension}"));
        project.write("model.ocellus", fs::read(path("ocellus")).unwrap());
        let now = project.ok("predict model.ocellus sample/astronaut.png");
        let figure = |table: &str| table.trim().rsplit(',').next().unwrap().parse::<f64>().unwrap();
        assert!(
            (figure(&now) / figure(&fs::read_to_string(path("csv")).unwrap()) - 1.0).abs() < 0.03,
            "{now}"
        );
        let file = stored(&format!("3-anomaly/{name}.ocellus"));
        assert!(saved_again(&file) == file.root);
    }
}

fn stored(name: &str) -> ModelFile {
    ocellus::artifact::read(&repository("tests/fixtures/stored").join(name)).unwrap()
}

fn saved_again(file: &ModelFile) -> Part {
    match Model::new(file.clone(), &ocellus::registry()).unwrap().predictor {
        Predictor::Classifier(classifier) => classifier.save(),
        Predictor::Detector(detector) => detector.save(),
        Predictor::FaultFinder(finder) => finder.save(),
        _ => unreachable!("there are three tasks"),
    }
}

#[test]
fn a_detector_of_version_1_migrates_to_the_one_that_version_2_stores() {
    let (old, new) = (stored("1/detector.ocellus"), stored("2/detector.ocellus"));
    assert_eq!([&old, &new].map(|file| file.root.children[0].version), [1, 2]);
    assert!(saved_again(&old) == saved_again(&new));
    assert_eq!(saved_again(&old).children[0].bytes, new.root.children[0].bytes);
    let project = Project::new("");
    let found = |file: ModelFile| {
        let model = Model::new(file, &ocellus::registry()).unwrap();
        model.detect(project.path("sample/astronaut.png"), Sought::ALL).unwrap()
    };
    assert_eq!(found(old), found(new));
}

#[test]
fn a_leaf_of_version_1_takes_sixteen_bits_over_their_whole_range() {
    let model = Model::new(stored("1/svm.ocellus"), &ocellus::registry()).unwrap();
    let level = |x: u32, y: u32| (x * y % 4) as u8;
    let eight = ImageBuffer::from_fn(25, 25, |x, y| Luma([level(x, y)]));
    let sixteen = ImageBuffer::from_fn(25, 25, |x, y| Luma([257 * u16::from(level(x, y))]));
    assert_eq!(
        model.predict(DynamicImage::from(sixteen)).unwrap(),
        model.predict(DynamicImage::from(eight)).unwrap()
    );
}

#[test]
fn a_part_of_a_later_version_is_refused_by_name() {
    let mut file = stored("2/detector.ocellus");
    file.root.children[0].version = 3;
    let error = Model::new(file, &ocellus::registry()).err().unwrap();
    assert_eq!(error.cause, "the part `finder` has version 3, and this build reads 2");
}

/// A working struct that changed the layout would give other bytes.
#[test]
fn a_part_in_todays_version_is_saved_as_it_was_read() {
    fn check(then: &Part, now: &Part) {
        if then.name == "leaf" && then.version == 1 {
            return check(&then.children[0], &now.children[0]);
        }
        if then.name == "svm" && then.version == 1 {
            return assert_eq!(now.version, 2);
        }
        // A view has had `retake` since 0.1.1, and is JSON, which may gain fields.
        assert!(then.name == "member" || then.bytes == now.bytes, "{}", then.name);
        assert_eq!(
            (&then.name, then.version, then.children.len()),
            (&now.name, now.version, now.children.len())
        );
        then.children.iter().zip(&now.children).for_each(|(then, now)| check(then, now));
    }
    for family in ["svm", "logistic", "adaboost", "boosting", "forest"] {
        let file = stored(&format!("1/{family}.ocellus"));
        check(&file.root, &saved_again(&file));
    }
    for name in ["embedding", "rounded"] {
        let file = stored(&format!("3/{name}.ocellus"));
        check(&file.root, &saved_again(&file));
    }
}
