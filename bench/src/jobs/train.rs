//! `ocellus train` with its defaults, and the extractors against scikit-image and OpenCV.

use std::fs;

use anyhow::Result;
use itertools::Itertools;
use ocellus::core::Prepare::{CenterCrop, Gray, Resize, Rgb};
use ocellus::core::{Params, Picture, Prepare, params};
use ocellus::data::{Source, encode_png, load};
use walkdir::WalkDir;

use super::network::linear_probe;
use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, fastest, number};

/// The face study tests on the first this many patches of each class.
const STUDY_PATCHES: usize = 472;
const TIMED_PICTURES: usize = 100;

pub fn faces(rig: &Rig) -> Figures {
    let (desk, zip) = (rig.desk()?, rig.data("faces.zip"));
    let run = desk.ocellus(&["train", &zip, "--out", "out"])?;
    let predictions = desk.ocellus(&["predict", "out/model.ocellus", &zip])?.stdout;
    let (faces, mut others) =
        (face_probabilities(&predictions, "test/face/")?, face_probabilities(&predictions, "test/nonface/")?);
    let share_above = |scores: &[f64], cut: f64| {
        scores.iter().filter(|&&score| score > cut).count() as f64 / scores.len() as f64
    };
    let study =
        (share_above(&faces[..STUDY_PATCHES], 0.5) + 1.0 - share_above(&others[..STUDY_PATCHES], 0.5)) / 2.0;
    others.sort_by(|a, b| b.total_cmp(a));
    Ok(vec![
        Figure::at_most("train on the faces, seconds", run.seconds, 120.0),
        Figure::at_least("accuracy on the study's test patches", study, 0.9),
        Figure::at_least("ROC AUC on all", desk.chosen("test/roc_auc")?, 0.985),
        Figure::at_least(
            "faces found at 1% false positives",
            share_above(&faces, others[others.len() / 100]),
            0.85,
        ),
    ])
}

/// The probability of a face for each picture in a folder, from the output of `predict`.
fn face_probabilities(predictions: &str, folder: &str) -> Result<Vec<f64>> {
    let rows = predictions.lines().filter(|line| line.contains(folder));
    let of_face = |(score, label, _): (&str, &str, &str)| {
        score.parse().map(|score: f64| if label == "face" { score } else { 1.0 - score })
    };
    Ok(rows.filter_map(|row| row.rsplitn(3, ',').collect_tuple()).map(of_face).try_collect()?)
}

pub fn cats(rig: &Rig) -> Figures {
    let (desk, folder) = (rig.desk()?, rig.data("cats"));
    let theirs = rig.peer("main", "hog_study.py", &[&folder])?;
    let run = desk.ocellus(&["train", &folder, "--no-pretrained", "--out", "out"])?;
    let seconds = number(&theirs, "/seconds")?;
    Ok(vec![
        Figure::speed(
            "train on the cats without a network",
            run.seconds,
            "HOG in scikit-learn",
            seconds,
            1.0,
        ),
        Figure::at_least("its test accuracy", desk.chosen("test/accuracy")?, 0.9),
        Figure::note("the peer's test accuracy", number(&theirs, "/test")?),
    ])
}

/// With the network, each effort, and without it.
pub fn land_use(rig: &Rig) -> Figures {
    let (folder, mut figures) = (rig.data("land-use"), Vec::new());
    let full = linear_probe(&rig.desk()?, &folder)?;
    for flag in ["--effort=quick", "--effort=normal", "--effort=thorough", "--no-pretrained"] {
        let desk = rig.desk()?;
        let run = desk.ocellus(&["train", &folder, flag, "--out", "out"])?;
        let (accuracy, is_default) = (desk.chosen("test/accuracy")?, flag == "--effort=normal");
        let megabytes = |name| {
            let files =
                WalkDir::new(desk.path(name)).into_iter().flatten().filter_map(|it| it.metadata().ok());
            files.map(|file| file.len() as f64 / 1e6).sum::<f64>()
        };
        figures.extend([
            Figure::note(&format!("{flag}, seconds"), run.seconds),
            Figure::at_least("test accuracy", accuracy, if is_default { full.max(0.96) } else { 0.9 }),
            Figure::at_most("model, MB", megabytes("out/model.ocellus"), 30.0),
            Figure::note("store, MB", megabytes(".ocellus")),
        ]);
    }
    figures.push(Figure::note("a linear model on the embedding at 224", full));
    Ok(figures)
}

pub fn fashion(rig: &Rig) -> Figures {
    let desk = rig.desk()?;
    rig.peer("main", "fashion_mnist.py", &[&desk.path("fashion.zip").to_string_lossy()])?;
    let run = desk.ocellus(&["train", "fashion.zip", "--out", "out"])?;
    Ok(vec![
        Figure::at_most("train on Fashion-MNIST, seconds", run.seconds, 600.0),
        Figure::at_most("peak MiB", run.peak_mib, 4096.0),
        Figure::note("its test accuracy", desk.chosen("test/accuracy")?),
    ])
}

/// One thread on both sides, and the same prepared photos.
pub fn extractors(rig: &Rig) -> Figures {
    let (desk, source) = (rig.desk()?, Source::open(&rig.data.join("cats/train"))?);
    let rgb = share_with_peer(&desk, "rgb", &source, &[Rgb, CenterCrop, Resize([128, 128])])?;
    let gray = share_with_peer(&desk, "gray", &source, &[Gray, CenterCrop, Resize([128, 128])])?;
    let patches = share_with_peer(&desk, "patches", &source, &[Gray, CenterCrop, Resize([24, 24])])?;
    let theirs = rig.peer("main", "extractors.py", &[&desk.path("").to_string_lossy()])?;
    let mut figures = Vec::new();
    for (name, settings, pictures) in [
        ("hog", params! {}, &gray),
        ("lbp", params! { "grid": 1 }, &gray),
        ("haar", params! {}, &patches),
        ("color_histogram", params! {}, &rgb),
    ] {
        let ours = seconds(name, &settings, pictures)?;
        figures.push(Figure::speed(name, ours, "scikit-image", number(&theirs, &format!("/{name}"))?, 10.0));
        if let Ok(opencv) = number(&theirs, &format!("/{name}_opencv")) {
            figures.push(Figure::speed(name, ours, "OpenCV", opencv, 2.0));
        }
    }
    Ok(figures)
}

/// Prepared pictures, which are also left in `folder`.
fn share_with_peer(desk: &Desk, folder: &str, source: &Source, steps: &[Prepare]) -> Result<Vec<Picture>> {
    fs::create_dir(desk.path(folder))?;
    let prepare = |(index, path): (usize, &String)| {
        let picture = load(&source.read(path)?, steps)?;
        fs::write(desk.path(&format!("{folder}/{index}.png")), encode_png(&picture))?;
        Ok(picture)
    };
    source.pictures().iter().take(TIMED_PICTURES).enumerate().map(prepare).collect()
}

fn seconds(name: &str, settings: &Params, pictures: &[Picture]) -> Result<f64> {
    let extractor = ocellus::registry().extractor(name)?.build(settings, pictures[0].shape, &[], 0)?;
    let extract = |picture| extractor.extract(picture, &mut vec![0.0; extractor.features()]);
    Ok(fastest(3, || Ok(pictures.iter().try_for_each(extract)?))?.0)
}
