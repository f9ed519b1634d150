//! Photos to squares of 128 x 128, against the reference's fast Pillow path.

use std::path::Path;

use anyhow::Result;
use ocellus::core::{Picture, Prepare};
use ocellus::data::{Source, load};
use rayon::prelude::*;

use crate::figure::{Figure, Figures};
use crate::rig::{Rig, fastest, number};

const STEPS: [Prepare; 3] = [Prepare::Rgb, Prepare::CenterCrop, Prepare::Resize([128, 128])];
/// How often each phone photo is loaded, so that both sides keep every core busy.
const COPIES: usize = 8;

pub fn photos(rig: &Rig) -> Figures {
    let desk = rig.desk()?;
    let phone = Source::open(&rig.data.join("formats/phone"))?;
    for name in phone.pictures().iter().filter(|name| name.ends_with(".jpg")) {
        let bytes = phone.read(name)?;
        (0..COPIES).try_for_each(|copy| std::fs::write(desk.path(&format!("{copy}-{name}")), &bytes))?;
    }
    Ok(vec![compare(rig, "cats", &rig.data.join("cats"))?, compare(rig, "phone photos", &desk.path(""))?])
}

/// Both sides list, read, decode, crop and resize, and give their best of three tries.
fn compare(rig: &Rig, what: &str, folder: &Path) -> Result<Figure> {
    let (ours, _) = fastest(3, || Ok(squares(folder)?))?;
    let theirs = rig.peer("main", "loading.py", &[&folder.display().to_string()])?;
    Ok(Figure::speed(what, ours, "Pillow", number(&theirs, "/seconds")?, 1.5))
}

fn squares(folder: &Path) -> ocellus::core::Result<Vec<Picture>> {
    let source = Source::open(folder)?;
    source.pictures().par_iter().map(|name| load(&source.read(name)?, &STEPS)).collect()
}
