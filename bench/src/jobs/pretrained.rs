//! Pretrained networks against PyTorch.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ocellus::core::{Params, Picture, params};
use ocellus::data::{encode_png, load};
use ocellus::ndarray::{Array1, Array2};
use xshell::Shell;

use super::network::{default_network, maps, photos};
use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, fastest, number};

const DINOV2: &str = "facebook/dinov2-small";
const RESNET: &str = "timm/resnet18.a1_in1k";
const ACCURACY: &str = "/models/pretrained/test/accuracy";

/// Whole processes, from photos to a scored model, with the weights already downloaded on both sides.
pub fn training(rig: &Rig) -> Figures {
    ocellus::registry().extractor("embedding")?.inputs(&params! { "model": DINOV2 })?;
    rig.environment("torch")?;
    let (desk, shell) = (rig.desk()?, Shell::new()?);
    let copy = |from: &Path, to: &Path| {
        shell.create_dir(to.parent().unwrap_or(to)).and_then(|_| shell.copy_file(from, to))
    };
    for photo in photos(rig, "cats")? {
        copy(&photo, &desk.path("").join(photo.strip_prefix(&rig.data)?))?;
    }
    let train = || desk.ocellus(&["train", "cats", "--out", "out"]);
    let (first, accuracy) = (train()?, number(&desk.results()?, ACCURACY)?);
    for (index, photo) in photos(rig, "cat-heads/test")?.iter().take(10).enumerate() {
        copy(photo, &desk.path(&format!("cats/train/cat/new-{index}.jpg")))?;
    }
    let again = train()?;
    let (seconds, theirs) = fastest(1, || rig.peer("torch", "pretrained_study.py", &[&rig.data("cats")]))?;
    Ok(vec![
        Figure::speed("train on the cats", first.seconds, "PyTorch", seconds, 2.0),
        Figure::at_least("its test accuracy", accuracy, 0.99),
        Figure::note("PyTorch's test accuracy", number(&theirs, "/test")?),
        Figure::speed("again with ten more photos", again.seconds, "the first time", first.seconds, 10.0),
        Figure::note("peak MiB", first.peak_mib),
    ])
}

/// The real networks on real photos: from the same pixels, and from the same files.
pub fn agreement(rig: &Rig) -> Figures {
    let files: Vec<_> = photos(rig, "cats/train")?.into_iter().step_by(25).collect();
    let (desk, mut figures) = (rig.desk()?, Vec::new());
    for (model, size) in [(DINOV2, 182), (DINOV2, 224), (RESNET, 224)] {
        let (pictures, ours) = embed(&params! { "model": model, "size": size }, &files)?;
        let prepared = saved(&desk, &pictures)?;
        let least =
            cosines(rig, &[model, "as-given"], &prepared, &ours)?.fold(1.0, |least, it| it.min(least));
        figures.push(Figure::at_least(&format!("{model} at {size}, least cosine"), least, 0.99));
        if size == 224 {
            let mean = cosines(rig, &[model, "prepare"], &files, &ours)?.mean().unwrap_or_default();
            figures.push(Figure::note("mean cosine when each side prepares the photos", mean));
        }
    }
    let (pictures, ours): (Vec<_>, Vec<_>) = maps(&default_network()?, &files[..8], 504)?.into_iter().unzip();
    let ours = Array2::from_shape_vec((ours.len(), ours[0].len()), ours.concat())?;
    let least = cosines(rig, &[DINOV2, "patches"], &saved(&desk, &pictures)?, &ours)?
        .fold(1.0, |least, it| it.min(least));
    figures.push(Figure::at_least("patch maps at 504, least cosine", least, 0.99));
    Ok(figures)
}

fn saved(desk: &Desk, pictures: &[Picture]) -> Result<Vec<PathBuf>> {
    let save = |(index, picture)| {
        let path = desk.path(&format!("{index}.png"));
        Ok(fs::write(&path, encode_png(picture)).map(|()| path)?)
    };
    pictures.iter().enumerate().map(save).collect()
}

/// The prepared pictures and their embeddings.
fn embed(settings: &Params, files: &[PathBuf]) -> Result<(Vec<Picture>, Array2<f32>)> {
    let registry = ocellus::registry();
    let kind = registry.extractor("embedding")?;
    let steps = kind.preparation(settings)?.context("a network has a preparation")?;
    let pictures =
        files.iter().map(|file| Ok(load(&fs::read(file)?, &steps)?)).collect::<Result<Vec<_>>>()?;
    let rows = kind.build(settings, pictures[0].shape, &[], 0)?.extract_all(&Vec::from_iter(&pictures))?;
    Ok((pictures, rows))
}

fn cosines(rig: &Rig, arguments: &[&str], files: &[PathBuf], ours: &Array2<f32>) -> Result<Array1<f64>> {
    let arguments: Vec<_> =
        arguments.iter().copied().chain(files.iter().filter_map(|it| it.to_str())).collect();
    let theirs: Vec<Vec<f64>> = serde_json::from_value(rig.peer("torch", "embeddings.py", &arguments)?)?;
    let cosine = |(a, b): (Array1<f64>, Array1<f64>)| a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt();
    let ours = ours.outer_iter().map(|row| row.mapv(f64::from));
    Ok(ours.zip(theirs.into_iter().map(Array1::from)).map(cosine).collect())
}
