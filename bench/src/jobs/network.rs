//! DINOv2-small against the fastest runtime of the reference.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ocellus::core::{Picture, Prepare, params};
use ocellus::{DEFAULT_NETWORK, data};
use ocellus_embedding::Embedding;
use ocellus_network::{Network, Request, Tokens};
use rayon::prelude::*;

use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, fastest, number};

/// Our side is the whole `predict` process, with its decoding.
pub fn speed(rig: &Rig) -> Figures {
    let (desk, cats, photos) = (rig.desk()?, rig.data("cats"), photos(rig, "cats")?);
    let predict = |path: &str, repeats| {
        Ok::<_, anyhow::Error>(fastest(repeats, || desk.ocellus(&["predict", "out/model.ocellus", path]))?.0)
    };
    let against_peer = |what, seconds: f64, (name, rate): &(String, f64), target| {
        Figure::speed(what, 100.0 * seconds, name, 100.0 / rate, target)
    };
    let peer = fastest_peer(rig, "224")?;
    let full = linear_probe(&desk, &cats)?;
    let mut figures =
        vec![against_peer("100 photos at 224", predict(&cats, 1)? / photos.len() as f64, &peer, 1.2)];

    desk.ocellus(&["train", &cats, "--out", "out"])?;
    let megabytes = fs::metadata(desk.path("out/model.ocellus"))?.len() as f64 / 1e6;
    figures.extend([
        against_peer(
            "100 photos with the default model",
            predict(&cats, 1)? / photos.len() as f64,
            &peer,
            2.0,
        ),
        Figure::at_least("its test accuracy, against that at 224", desk.chosen("test/accuracy")?, full),
        Figure::at_most(
            "one photo from start to answer, seconds",
            predict(&photos[0].to_string_lossy(), 5)?,
            0.3,
        ),
        Figure::at_most("its file, MB", megabytes, 30.0),
    ]);

    let (peer, some) = (fastest_peer(rig, "504")?, &photos[..60]);
    let (seconds, _) = fastest(1, || maps(&default_network()?, some, 504))?;
    figures.push(against_peer(
        "100 patch maps at 504, through the library",
        seconds / some.len() as f64,
        &peer,
        1.2,
    ));
    println!("        8-bit products: {}", ocellus_math::int8_instructions());
    Ok(figures)
}

pub fn default_network() -> Result<Network> {
    Ok(Embedding { fetch: Some(ocellus_hub::fetch) }.open(&params! { "model": DEFAULT_NETWORK })?.0)
}

/// Each photo as the network sees it, and the last block's places.
pub fn maps(network: &Network, photos: &[PathBuf], side: u32) -> Result<Vec<(Picture, Vec<f32>)>> {
    let request = Request { blocks: &[network.blocks() - 1], tokens: Tokens::All, threads: 1 };
    let map = |photo: &PathBuf| {
        let picture = data::load(&fs::read(photo)?, &[Prepare::Rgb, Prepare::Resize([side; 2])])?;
        let places = network.maps(&picture, request)?[0].places().collect::<Vec<_>>().concat();
        Ok((picture, places))
    };
    photos.par_iter().map(map).collect()
}

/// Its name, and its pictures a second.
fn fastest_peer(rig: &Rig, side: &str) -> Result<(String, f64)> {
    let rates: Vec<(String, f64)> = serde_json::from_value::<std::collections::BTreeMap<_, _>>(rig.peer(
        "torch",
        "runtimes.py",
        &[side],
    )?)?
    .into_iter()
    .collect();
    rates.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).context("no runtime was timed")
}

/// Trains a linear model on the network as its publisher uses it, at 224, into `out`, and gives the test accuracy.
pub fn linear_probe(desk: &Desk, source: &str) -> Result<f64> {
    let pipeline = format!(
        "choose = true\ndata.source = {source:?}\n\
         features.full.steps = [{{ embedding = {{ model = {DEFAULT_NETWORK:?}, size = 224 }} }}, 'standardize']\n\
         models.full = {{ family = 'logistic', features = 'full', params.l2 = [100, 10, 1] }}"
    );
    fs::write(desk.path("full.toml"), pipeline)?;
    desk.ocellus(&["run", "full.toml", "--out", "out"])?;
    number(&desk.results()?, "/models/full/test/accuracy")
}

pub fn photos(rig: &Rig, folder: &str) -> Result<Vec<PathBuf>> {
    let folder = rig.data.join(folder);
    Ok(data::Source::open(&folder)?.pictures().iter().map(|path| folder.join(path)).collect())
}
