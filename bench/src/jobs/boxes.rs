//! `train --boxes` with its defaults, against YOLO's time and by COCO's own scorer.

use std::fs;

use anyhow::Result;
use itertools::Itertools;
use ocellus::DEFAULT_NETWORK;
use ocellus::data::read_boxes;
use serde_json::Value;

use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, number};

const SCRIPT: &str = "box_study.py";
const MODEL: &str = "out/model.ocellus";

/// The `targets` are mAP50 and mAP50-95.
pub fn train(rig: &Rig, name: &str, targets: [f64; 2]) -> Figures {
    let (desk, folder) = (rig.desk()?, rig.data(name));
    let epoch = number(&rig.peer("yolo", SCRIPT, &["yolo", name])?, "/epoch_s")?;
    let run = desk.ocellus(&["train", "--boxes", &folder, "--out", "out"])?;
    let pictures = test_pictures(rig, name)?;
    let arguments =
        ["detect", MODEL, "--threshold=all"].into_iter().chain(pictures.iter().map(String::as_str));
    let detected = desk.ocellus(&arguments.collect_vec())?;
    let [ours, theirs] = scores(rig, &desk, name, &detected.stdout)?;

    let mut figures =
        vec![Figure::speed("training", run.seconds, "five epochs of YOLO11n", 5.0 * epoch, 1.0)];
    for (key, target) in ["/map50", "/map50_95"].into_iter().zip(targets) {
        let (value, gap) = (number(&theirs, key)?, (number(&ours, key)? - number(&theirs, key)?).abs());
        figures.extend([
            Figure::at_least(&key[1..], value, target),
            Figure::at_most("its gap to ours", gap, 0.001),
        ]);
    }
    figures.extend([
        Figure::at_most("model, MB", fs::metadata(desk.path(MODEL))?.len() as f64 / 1e6, 35.0),
        Figure::note("peak MiB", run.peak_mib),
        Figure::note("pictures detected a second", pictures.len() as f64 / detected.seconds),
    ]);
    Ok(figures)
}

pub fn test_pictures(rig: &Rig, name: &str) -> Result<Vec<String>> {
    let set = read_boxes(rig.data(name).as_ref())?;
    Ok(set.dataset.test.iter().map(|it| set.source.locate(&it.path)).collect())
}

/// On all test pictures: the figures of the run in `out`, and pycocotools' for the CSV of what was `found`.
pub fn scores(rig: &Rig, desk: &Desk, name: &str, found: &str) -> Result<[Value; 2]> {
    fs::write(desk.path("found.csv"), found)?;
    let theirs = rig.peer("yolo", SCRIPT, &["score", name, &desk.path("found.csv").to_string_lossy()])?;
    let mut ours = desk.results()?["detectors"][name].take();
    let all = if ours["with_repeats"].is_null() { "test" } else { "with_repeats" };
    Ok([ours[all].take(), theirs])
}

/// Our steps are whole: they read the maps from the store, and have the real loss and optimizer.
pub fn head(rig: &Rig) -> Figures {
    let desk = rig.desk()?;
    let seconds = |steps: usize| {
        let pipeline = format!(
            "[detectors.cells]\nboxes = {:?}\nnetwork.model = {DEFAULT_NETWORK:?}\n\
             head = {{ size = 336, views = 1, steps = {steps}, mirror = false, held_out = 0 }}",
            rig.data("blood-cells")
        );
        fs::write(desk.path("head.toml"), pipeline)?;
        anyhow::Ok(desk.ocellus(&["run", "head.toml", "--stage", "detector:cells"])?.seconds)
    };
    let (_, short, long) = (seconds(10)?, seconds(20)?, seconds(220)?);
    let theirs = number(&rig.peer("yolo", SCRIPT, &["head"])?, "/seconds")?;
    Ok(vec![Figure::speed("200 steps of the head", long - short, "PyTorch", 200.0 * theirs, 1.0)])
}
