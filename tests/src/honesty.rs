//! Figures do not flatter, and choices do not depend on the test split.

use std::fs;

use ocellus::core::random::generator;
use ocellus::data::Source;
use rand::RngExt;
use serde_json::Value;

use crate::project::{Project, STUDY};

fn number(project: &Project, pointer: &str) -> f64 {
    project.json("out/results.json")["models"]["svm"].pointer(pointer).and_then(Value::as_f64).expect(pointer)
}

#[test]
fn shuffled_labels_with_duplicates_and_augmentation_score_at_chance() {
    let project = Project::new(STUDY);
    let zip = Source::open(&project.path("sample/faces.zip")).unwrap();
    let mut random = generator(0, "labels", 0);
    for (index, path) in zip.pictures().iter().enumerate() {
        let class = ["face", "nonface"][random.random_range(0..2)];
        (0..3).for_each(|copy| {
            project.write(&format!("noise/{class}/{copy}-{index}.png"), zip.read(path).unwrap())
        });
    }
    project.edit("folds = 3", "folds = 5\naugment = { copies = 2, mirror = true, shift = 0.02 }");
    project.run("--only svm --set data.source=noise");
    assert!(number(&project, "/best/cv_score") < 0.62);
    assert!(project.read("out/report.md").contains("not clearly better"));

    project.run("--only svm --set data.source=noise --set data.group=none");
    assert!(number(&project, "/best/cv_score") > 0.85, "this data does leak when copies may cross folds");
}

#[test]
fn the_test_split_has_no_say_in_the_model() {
    let project = Project::unpacked();
    fs::create_dir(project.path("split")).unwrap();
    fs::rename(project.path("faces"), project.path("split/train")).unwrap();
    project.edit("source = \"faces\"", "source = \"split\"");
    let model_with = |picture: &str, store: &str| {
        project.write("split/test/face/a.png", fs::read(project.path(picture)).unwrap());
        project.draw("split/test/nonface/b.png", 25, |at| at as u8);
        project.run(&format!("--only svm --store {store}"));
        fs::read(project.path(crate::project::SVM)).unwrap()
    };
    assert!(
        model_with("split/train/face/00.png", "one") == model_with("split/train/nonface/00.png", "other")
    );
    assert_eq!([number(&project, "/test/samples"), number(&project, "/test_unseen/samples")], [2.0, 1.0]);
}

#[test]
fn a_set_without_a_test_split_is_scored_by_nested_folds() {
    let project = Project::new(STUDY);
    project.run("--only svm --set data.hold_out=0 --set models.svm.nested=3");
    assert_eq!(number(&project, "/test/samples"), 200.0);
    assert!((0.85..1.0).contains(&number(&project, "/test/accuracy")));
}

#[test]
fn every_search_setting_works_together() {
    let project = Project::new(STUDY);
    let settings = r#"features = ["both", "boxes"]
        augment = [{ copies = 1, mirror = true }, { copies = 2, shift = 0.05 }]
        average_views = 1
        repeats = 2
        scoring = "log_loss"
        average = 3
        class_weight = "balanced"
        threshold = { recall = 1 }
        learning_curve = true
        neighbours = true"#;
    project.edit("features = \"pixels\"", settings);
    project.run(r#"--only svm --set features.both.steps=[{concat=["pixels","boxes"]},"standardize"]"#);
    let model = project.json("out/results.json")["models"]["svm"].take();
    let count = |key: &str| model[key].as_array().unwrap().len();
    assert_eq!([count("candidates"), count("averaged"), count("learning_curve")], [16, 3, 4]);
    assert!(number(&project, "/best/cv_score") < 0.0 && number(&project, "/test/tpr") >= 0.9);
    assert_ne!(number(&project, "/threshold"), 0.5);
}

#[test]
fn halving_drops_most_candidates_on_a_share_of_the_pictures() {
    let project = Project::new(STUDY);
    let mut random = generator(0, "stripes", 0);
    for index in 0..600 {
        let (class, lift) = [("face", 60), ("nonface", 0)][index % 2];
        project.draw(&format!("many/{class}/{index}.png"), 8, |at| {
            random.random_range(0..190) + lift * u8::from(at < 32)
        });
    }
    project.run("--only svm --set data.source=many --set models.svm.halving=true");
    let candidates = project.json("out/results.json")["models"]["svm"]["candidates"].take();
    let finalists = candidates.as_array().unwrap().iter().filter(|candidate| candidate["share"] == 1.0);
    assert_eq!(finalists.map(|candidate| &candidate["params"]["gamma"]).collect::<Vec<_>>(), [0.002, 0.002]);
}

#[test]
fn rows_that_pass_through_in_batches_keep_their_labels() {
    let project = Project::new(STUDY);
    project.edit("folds = 3", "folds = 3\naugment = { copies = 1, mirror = true }");
    let model = |settings: &str| {
        project.run(&format!("--only svm --set features.pixels.steps=[\"pixels\",\"sqrt\"] {settings}"));
        fs::read(project.path(crate::project::SVM)).unwrap()
    };
    assert!(model("") == model("--set models.svm.feature_samples=27"));
}
