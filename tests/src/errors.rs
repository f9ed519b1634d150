//! Bad input gets its place, its cause and a remedy.

use std::fs;

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::project::{Project, STUDY, SVM};

/// The error when `from` is replaced by `to` in the study.
fn check(from: &str, to: &str) -> String {
    let project = Project::new(STUDY);
    project.edit(from, to);
    let error = project.fails("run study.toml");
    assert!(project.files(".ocellus/scores").is_empty(), "work started before the error");
    format!("# {to}\n{error}")
}

#[test]
fn a_mistake_in_the_pipeline_points_at_its_line() {
    let mistakes = [
        ("folds = 3", "fold = 3"),
        ("folds = 3", "folds = \"three\""),
        ("folds = 3", "class_weight = { faces = 2 }"),
        ("family = \"svm\"", "family = \"SVM\""),
        ("features = \"boxes\"", "features = \"box\""),
        ("params.gamma", "params.gama"),
        ("[0.1, 10]", "[-1, 10]"),
        ("[0.1, 10]", "{ logspce = [0, 1, 3] }"),
        ("[0.1, 10]", "{ uniform = [0, 1] }"),
        ("[0.1, 10]", "[0.1, 10"),
        ("brick = 8", "bricks = 8"),
        ("[\"pixels\", ", "[{ concat = [\"pixels\"] }, "),
        ("[\"pixels\", ", "["),
        ("\"equalize\"", "\"equalise\""),
        ("positive = \"face\"", "positive = \"faces\""),
        ("model = \"svm\"", "model = \"svn\""),
        ("sample/faces.zip", "faces.zip"),
        ("sample/faces.zip", "sample\\data.zip"),
    ];
    assert_snapshot!(mistakes.map(|(from, to)| check(from, to)).join("\n"));
}

#[test]
fn a_mistake_in_an_option_names_the_option() {
    let project = Project::new(STUDY);
    let options = ["--only forrest", "--set models.svm.params.cc=1", "--set seed", "--stage fit:svn"];
    assert_snapshot!(options.map(|option| project.fails(&format!("run study.toml {option}"))).join("\n"));
}

#[test]
fn a_model_that_cannot_fit_in_memory_is_refused_at_the_start() {
    let error = Project::new(STUDY).fails("run study.toml --memory 1MiB");
    assert!(
        error.contains("need an estimated") && error.contains("--memory") && !error.contains("took"),
        "{error}"
    );
}

#[test]
fn faults_in_the_data_are_named() {
    let project = Project::unpacked();
    project.draw("faces/face/large.png", 30, |at| at as u8);
    assert!(project.fails("run study.toml").contains("30 x 30"));
    project.write("faces/face/large.png", "not a picture");
    assert!(project.fails("run study.toml").contains("face/large.png"));
    project.run("--set data.skip_unreadable=true");
    assert!(project.read("out/report.html").contains("face/large.png"));
    fs::remove_dir_all(project.path("faces/nonface")).unwrap();
    assert!(project.fails("run study.toml").contains("it takes two"));
    project.write("broken.zip", &fs::read(project.path("sample/faces.zip")).unwrap()[..9000]);
    assert!(project.fails("run study.toml --set data.source=broken.zip").contains("broken.zip"));
}

#[test]
fn a_file_that_is_no_sound_model_is_refused() {
    let project = Project::new(STUDY);
    project.run("--only svm");
    let mut model = fs::read(project.path(SVM)).unwrap();
    model[500] ^= 1;
    project.write("damaged.ocellus", model);
    fs::copy(&project.files(".ocellus/search")[0], project.path("search.ocellus")).unwrap();
    let models = ["damaged.ocellus", "search.ocellus", "study.toml"];
    assert_snapshot!(
        models.map(|model| project.fails(&format!("predict {model} sample/faces.zip"))).join("\n")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_mangled_pipeline_is_read_or_refused_by_name(
        at in 0..STUDY.len(),
        cut in 0..12usize,
        insert in r#"[\[\]{}=.,"'\né0-9e-]{0,3}|nan|inf|99999999999|\[\]|\{\}"#,
    ) {
        let text = [&STUDY[..at], &insert, &STUDY[STUDY.len().min(at + cut)..]].concat();
        let read = ocellus::Pipeline::parse(text, "study.toml".as_ref(), ocellus::registry(), Default::default());
        prop_assert!(read.err().is_none_or(|error| error.cause.starts_with("study.toml")));
    }
}
