//! An outside command as a stage. `cargo xtask verify swap` runs the Python examples.
#![cfg(unix)]

use crate::project::{Project, STUDY, SVM};

/// Turns pictures into rows by rewriting the shape in the file's header.
const FLATTEN: &str =
    r#"echo >> calls; LC_ALL=C sed '1s/25, 25, 1)/625)      /' "$2/pictures.npy" > "$2/features.npy""#;

fn project() -> Project {
    let project = Project::new(STUDY);
    project.write("flatten.sh", FLATTEN);
    project
        .edit(r#"["pixels", "#, r#"[{ command = { run = ["sh", "flatten.sh"], files = ["flatten.sh"] } }, "#);
    project
}

#[test]
fn a_command_stands_in_for_an_extractor_and_is_cached_by_its_files() {
    let (project, plain) = (project(), Project::new(STUDY));
    let models = [&project, &plain].map(|project| {
        project.run("--only svm");
        project.json("out/results.json")["models"].take()
    });
    assert_eq!(models[0], models[1]);

    let calls = project.read("calls");
    assert_eq!((project.run("--only svm").len(), project.read("calls")), (0, calls));
    project.write("flatten.sh", format!("{FLATTEN}\n# edited"));
    assert!(project.run("--only svm").contains(&"features:pixels".into()));
}

#[test]
fn only_the_pipeline_can_start_the_command() {
    let project = project();
    project.run("--only svm");
    let calls = project.read("calls");
    for command in ["predict", "evaluate"] {
        assert!(project.fails(&format!("{command} {SVM} sample/faces.zip")).contains("--predict PATH"));
    }
    assert_eq!(project.read("calls"), calls);
    assert_eq!(project.ok("run study.toml --only svm --predict sample/faces.zip").lines().count(), 201);
}

#[test]
fn a_failing_command_is_quoted() {
    let project = project();
    project.write("flatten.sh", "echo no module named numpy >&2; exit 3");
    assert!(project.fails("run study.toml").contains("no module named numpy"));
    project.write("flatten.sh", "true");
    assert!(project.fails("run study.toml").contains("left no usable `features.npy`"));
}
