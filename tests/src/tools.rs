//! `plan`, `diff`, `export` and `gc`.

use std::fs;

use insta::assert_snapshot;
use ocellus::ndarray::{Array1, Array2};
use serde_json::Value;

use crate::project::{Project, STUDY};

#[test]
fn a_plan_says_what_will_run_and_why_and_writes_nothing() {
    let project = Project::unpacked();
    let mut plans = vec![project.ok("plan study.toml --only forest")];
    assert!(!project.path(".ocellus").exists() && !project.path("runs").exists());
    project.run("");
    plans.push(project.ok("plan study.toml --set models.svm.params.c=1"));
    plans.push(project.ok("plan study.toml --set features.boxes.steps=[\"pixels\"] --format mermaid"));
    (0..3).for_each(|index| {
        project.draw(&format!("faces/face/new{index}.png"), 25, |at| (at * (3 + index)) as u8)
    });
    plans.push(project.ok("plan study.toml --only forest"));
    assert_snapshot!(plans.join("\n"));
}

#[test]
fn a_workflow_has_a_job_per_stage_and_per_part_of_a_search() {
    let workflow = Project::new(STUDY).ok("plan study.toml --only svm --format snakemake");
    let rules: Vec<_> = workflow.lines().filter_map(|line| line.strip_prefix("rule ")).collect();
    assert_eq!((rules[0], rules.len()), ("report:", 6 + 3 * 2));
    let resources = |workflow: &str| -> Vec<_> {
        workflow.lines().filter_map(|line| line.strip_prefix("    resources: ")).map(String::from).collect()
    };
    assert_eq!(resources(&workflow), ["mem_mb=2048 + 160 * THREADS, runtime=40"; 12]);
    let larger = Project::new(STUDY).ok("plan study.toml --only svm --memory 6GiB --format snakemake");
    assert!(resources(&larger)[0].starts_with("mem_mb=8192 +"), "{larger}");
}

#[test]
fn a_diff_tells_a_real_difference_from_noise() {
    let project = Project::new(STUDY);
    project.run("");
    project.ok(
        "run study.toml --out other --set models.svm.params.gamma=10 --set models.forest.params.trees=12",
    );
    let diff: Value = serde_json::from_str(&project.ok("diff out other --format json")).unwrap();
    let column = |table: &str, key: &str| {
        diff[table].as_array().unwrap().iter().map(|row| row[key].clone()).collect::<Vec<_>>()
    };
    assert_eq!(column("settings", "key"), ["models.svm.params.gamma", "models.forest.params.trees"]);
    assert_eq!(column("comparisons", "significant"), [true, false]);
    assert!(project.ok("diff out other").contains("Data: the same"));
}

#[test]
fn exported_arrays_line_up_with_the_data_set() {
    let project = Project::new(STUDY);
    project.ok("export study.toml --to export");
    let features: Array2<f32> =
        ndarray_npy::read_npy(project.path("export/features/pixels-train.npy")).unwrap();
    let labels: Array1<i64> = ndarray_npy::read_npy(project.path("export/labels-train.npy")).unwrap();
    let scores: Array2<f64> =
        ndarray_npy::read_npy(project.path("export/models/svm-out-of-fold.npy")).unwrap();
    assert_eq!(
        (features.dim(), project.read("export/dataset.csv").lines().count()),
        ((labels.len(), 625), 201)
    );
    let right =
        labels.iter().enumerate().filter(|&(row, &label)| scores[[row, label as usize]] > 0.5).count();
    assert!(right * 10 > labels.len() * 9);
    assert!(
        project
            .read("export/models/svm-search.csv")
            .starts_with("features,c,gamma,cv_score,share\npixels,0.1,0.002,")
    );
}

#[test]
fn collecting_keeps_all_that_a_kept_run_used() {
    let project = Project::new(STUDY);
    project.run("");
    let entries = || ["scores", "shelf", "model"].map(|kind| project.files(&format!(".ocellus/{kind}")));
    let kept = entries();
    project.run("");
    project.ok("run study.toml --out other --set seed=9");
    fs::remove_dir_all(project.path("other")).unwrap();
    project.ok("gc --dry-run");
    assert_ne!(entries(), kept);
    project.ok("gc");
    assert_eq!(entries(), kept);
    assert_eq!(project.run(""), [""; 0]);
}
