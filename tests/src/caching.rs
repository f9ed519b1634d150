//! A run computes what changed, and nothing else.

use crate::project::{Project, STUDY};

#[test]
fn results_have_the_same_bytes_cold_cached_and_on_any_threads() {
    let project = Project::new(STUDY);
    assert_eq!(project.run("--threads 1").last().unwrap(), "report");
    let first = project.read("out/results.json");
    assert_eq!(project.run(""), [""; 0]);
    assert_eq!(project.read("out/results.json"), first);
    project.run("--threads 3 --store other --memory 48MiB");
    assert_eq!(project.read("out/results.json"), first);
    assert!(!first.contains(project.path("").to_str().unwrap()));
}

#[test]
fn changing_one_model_reruns_that_model_and_the_report() {
    let project = Project::new(STUDY);
    project.run("");
    assert_eq!(
        project.run("--set models.forest.params.trees=11"),
        ["fit:forest", "evaluate:forest", "report"]
    );
}

#[test]
fn widening_a_grid_computes_only_the_new_groups() {
    let project = Project::new(STUDY);
    project.run("");
    let before = project.files(".ocellus/scores").len();
    project.edit("[0.002, 10]", "[0.002, 0.01, 10]");
    project.run("");
    assert_eq!((before, project.files(".ocellus/scores").len()), (6, 9));
    let widened = project.read("out/results.json");
    project.run("--store fresh");
    assert_eq!(project.read("out/results.json"), widened);
}

#[test]
fn a_change_in_one_pictures_bytes_is_noticed() {
    let project = Project::unpacked();
    project.run("");
    project.draw("faces/face/07.png", 25, |at| at as u8);
    assert!(project.run("").starts_with(&["data".into()]));
}

#[test]
fn a_runs_figures_are_no_class_of_the_data_that_they_lie_in() {
    let project = Project::unpacked();
    let results = [(); 2].map(|()| {
        project.ok("run study.toml --out faces/runs/first");
        project.read("faces/runs/first/results.json")
    });
    assert_eq!(results[0], results[1]);
}

#[test]
fn only_runs_what_is_named_and_what_that_needs() {
    let project = Project::new(STUDY);
    let expected =
        ["data", "features:pixels", "search:svm", "fit:svm", "evaluate:svm", "scan:photo", "report"];
    assert_eq!(project.run("--only photo"), expected);
}

#[test]
fn stages_and_parts_that_run_alone_leave_nothing_to_the_last_run() {
    let project = Project::new(STUDY);
    let plan: serde_json::Value = serde_json::from_str(&project.ok("plan study.toml --format json")).unwrap();
    for stage in plan["stages"].as_array().unwrap() {
        let name = stage["name"].as_str().unwrap();
        let alone = format!("run study.toml --out out --stage {name}");
        project.run_parts(name);
        let units = project.files(".ocellus/scores").len();
        project.ok(&alone);
        assert_eq!(project.files(".ocellus/scores").len(), units, "the parts cover {alone}");
    }
    assert_eq!(project.run(""), [""; 0]);
}
