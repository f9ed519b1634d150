//! Swapped stages, and runs that Snakemake distributes.

use std::fs;

use xshell::{Shell, cmd};

use crate::figure::{Figure, Figures};
use crate::rig::{Rig, number};

/// A Slurm without accounting has no `sacct`, so jobs are watched through `squeue`.
pub const ON_SLURM: &[&str] = &[
    "--executor=slurm",
    "--jobs=20",
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=2",
];

/// The Python extractor and the scikit-learn classifier of `pipelines/swap`.
pub fn swap(rig: &Rig) -> Figures {
    let (desk, shell) = (rig.desk()?, Shell::new()?);
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let search_path = std::iter::once(rig.environment("main")?).chain(std::env::split_paths(&search_path));
    shell.set_var("PATH", std::env::join_paths(search_path)?);
    shell.change_dir(desk.path(""));
    let (program, pipeline) = (&rig.program, desk.pipeline("swap/pipeline.toml"));
    cmd!(shell, "{program} run {pipeline} --out out").quiet().read()?;
    let results = desk.results()?;
    let accuracy =
        |name| Ok(Figure::at_least(name, number(&results["models"][name], "/test/accuracy")?, 0.8));
    ["svm-spectrum", "neighbours-pixels"].into_iter().map(accuracy).collect()
}

/// The quickstart under Snakemake with these `options`, against a local run.
pub fn snakemake(rig: &Rig, options: &[&str]) -> Figures {
    let (local, distributed, shell) = (rig.desk()?, rig.desk()?, Shell::new()?);
    let pipeline = local.pipeline("quickstart.toml").display().to_string();
    local.ocellus(&["run", &pipeline, "--out", "out"])?;
    let workflow = distributed.ocellus(&["plan", &pipeline, "--out", "out", "--format", "snakemake"])?.stdout;
    fs::write(distributed.path("Snakefile"), &workflow)?;
    shell.change_dir(distributed.path(""));
    let python = rig.environment("snakemake")?.join("python");
    cmd!(shell, "{python} -m snakemake {options...} --quiet all").quiet().read()?;

    let [ours, theirs] = [&local, &distributed].map(|desk| fs::read(desk.path("out/results.json")));
    let stages = crate::rig::read_json(&distributed.path("out/run.json"))?["stages"].take();
    let computed = stages.as_array().into_iter().flatten().filter(|stage| stage["cached"] == false);
    Ok(vec![
        Figure::note("jobs", workflow.matches("\nrule ").count() as f64),
        Figure::holds("results.json is the same as a local run's", ours? == theirs?),
        Figure::at_most("stages that the last job computes", computed.count() as f64, 1.0),
    ])
}
