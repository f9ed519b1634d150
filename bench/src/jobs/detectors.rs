//! Detectors against OpenCV's cascades and dlib's trainer, as the reference script runs them.

use std::fs;

use anyhow::Result;
use ocellus::data::{Detection, Detections, detections_to_csv, read_boxes};
use serde_json::Value;

use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, fastest, number};

const SCRIPT: &str = "detector_study.py";
const MODEL: &str = "out/model.ocellus";

/// A face detector from crops and backgrounds: its training, its speed and its scores.
pub fn faces(rig: &Rig) -> Figures {
    let (desk, at) = (rig.desk()?, |name: &str| rig.data(&format!("face-detection/{name}")));
    let data = ["train", "--crops", &at("crops"), "--backgrounds", &at("backgrounds")];
    let trained = desk.ocellus(&[&data[..], &["--label=face", "--out=out"]].concat())?;
    let (seconds, detected) =
        fastest(3, || desk.ocellus(&["detect", MODEL, &at("test"), "--threshold", "all"]))?;
    let (scores, gap) = scored(rig, &desk, &detected.stdout, &at("test.csv"), "0.3")?;
    let theirs = rig.peer("main", SCRIPT, &["run", "haar-alt2", &at("test"), &text(&desk, "theirs.csv")])?;
    desk.ocellus(&[
        "evaluate",
        MODEL,
        &rig.data("nasa-small.csv"),
        "--iou=0.3",
        "--min-size=20",
        "--out=out",
    ])?;
    let nasa = desk.results()?["detectors"]["model"]["test"].take();
    Ok(vec![
        Figure::at_most("face detector, seconds to train", trained.seconds, 180.0),
        Figure::at_least("MIT+CMU, average precision", number(&scores, "/average_precision")?, 0.95),
        Figure::at_least("MIT+CMU, recall at 10 false alarms", number(&scores, "/recall_at_10")?, 0.92),
        Figure::at_most("MIT+CMU, gap between `evaluate` and the reference's scorer", gap, 0.001),
        Figure::speed("MIT+CMU, detection", seconds, "OpenCV", number(&theirs, "/seconds")?, 5.0),
        Figure::at_least("nasa-small, faces found", number(&nasa, "/found")?, 23.0),
        Figure::at_most("nasa-small, false alarms", number(&nasa, "/false_alarms")?, 1.0),
    ])
}

/// The time to train on the cat heads.
pub fn cat_training(rig: &Rig) -> Figures {
    let (desk, train) = (rig.desk()?, rig.data("cat-heads/train"));
    let ours = desk.ocellus(&["train", "--boxes", &train, "--no-pretrained"])?;
    let (boxes, found) = (as_csv(&desk, &train)?, text(&desk, "theirs.csv"));
    // Once its clock has stopped, the reference searches a folder, which may hold nothing but pictures.
    fs::create_dir(desk.path("none"))?;
    let theirs = rig.peer("dlib.conda", SCRIPT, &["train-dlib", &boxes, &text(&desk, "none"), &found])?;
    Ok(vec![Figure::speed("cat heads, training", ours.seconds, "dlib", number(&theirs, "/seconds")?, 2.0)])
}

/// The cat heads' score, by the reference's scorer.
pub fn cat_accuracy(rig: &Rig) -> Figures {
    let (desk, test) = (rig.desk()?, rig.data("cat-heads/test"));
    desk.run("cat-heads.toml", &[])?;
    let detected = desk.ocellus(&["detect", MODEL, &test, "--threshold", "all"])?;
    let (scores, gap) = scored(rig, &desk, &detected.stdout, &as_csv(&desk, &test)?, "0.5")?;
    Ok(vec![
        Figure::at_least("cat heads, average precision", number(&scores, "/average_precision")?, 0.89),
        Figure::at_most("cat heads, gap between `evaluate` and the reference's scorer", gap, 0.001),
    ])
}

/// The reference's scores for the rows in `found`, and how far those of `ocellus evaluate` are from them.
fn scored(rig: &Rig, desk: &Desk, found: &str, truth: &str, iou: &str) -> Result<(Value, f64)> {
    fs::write(desk.path("found.csv"), found)?;
    let theirs = rig.peer("main", SCRIPT, &["score", truth, &text(desk, "found.csv"), iou])?;
    desk.ocellus(&["evaluate", MODEL, truth, "--iou", iou, "--out", "out"])?;
    let ours = desk.results()?["detectors"]["model"]["test"].take();
    let figures = ["/average_precision", "/recall_at_10", "/recall_at_50", "/recall_at_167"];
    let gap = figures.iter().try_fold(0.0, |gap: f64, at| {
        anyhow::Ok(gap.max((number(&ours, at)? - number(&theirs, at)?).abs()))
    })?;
    Ok((theirs, gap))
}

/// Writes a folder's boxes as the reference reads them, and gives the file's path.
fn as_csv(desk: &Desk, folder: &str) -> Result<String> {
    let set = read_boxes(folder.as_ref())?;
    let picture = |sample: &ocellus::core::Sample| {
        let found = sample.boxes.iter().map(|it| Detection {
            label: set.dataset.classes[it.class.index()].clone(),
            rect: it.rect,
            score: 1.0,
        });
        let shape = ocellus::data::peek(&set.source.read(&sample.path)?)?;
        Ok(Detections { path: set.source.locate(&sample.path), shape, found: found.collect() })
    };
    let pictures: Vec<_> = set.dataset.train.iter().map(picture).collect::<Result<_>>()?;
    fs::write(desk.path("boxes.csv"), detections_to_csv(&pictures))?;
    Ok(text(desk, "boxes.csv"))
}

fn text(desk: &Desk, name: &str) -> String {
    desk.path(name).display().to_string()
}
