//! What an earlier format version stored still opens whole. `fixtures/stored/README.md` says how to add one.

use std::fs;

use serde_json::Value;

use crate::project::{Project, repository};

#[test]
fn every_stored_model_gives_its_recorded_predictions() {
    let project = Project::new("");
    let mut checked = 0;
    for version in
        fs::read_dir(repository("tests/fixtures/stored")).unwrap().flatten().filter(|v| v.path().is_dir())
    {
        let results: ocellus::Results =
            serde_json::from_slice(&fs::read(version.path().join("results.json")).unwrap()).unwrap();
        for name in results.models.keys() {
            project.write("model.ocellus", fs::read(version.path().join(format!("{name}.ocellus"))).unwrap());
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
