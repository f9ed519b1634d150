//! The Python package: its searches against scikit-learn's, and its `predict` against Rust's.

use anyhow::{Context, Result};
use itertools::Itertools;
use ndarray_npy::write_npy;
use ocellus::core::Picture;
use ocellus::data::{Source, load};
use ocellus::ndarray::Array4;
use ocellus::{Classifier, Data, Effort, Pretrained, TrainOptions};

use crate::figure::{Figure, Figures};
use crate::rig::{Rig, fastest, number};

const PICTURES: usize = 1000;

/// One script with either import, on a grid of `steps` values of C and as many of gamma.
pub fn search(rig: &Rig, steps: &str) -> Figures {
    rig.install_wheel()?;
    let both = rig.peer("package", "plain_search.py", &[&rig.data("faces.zip"), steps])?;
    let (ours, theirs) = (number(&both, "/ours")?, number(&both, "/theirs")?);
    Ok(vec![
        Figure::speed("GridSearchCV(SVC())", ours, "scikit-learn", theirs, 50.0),
        Figure::at_most("worst gap in CV score", number(&both, "/cv_gap")?, 0.005),
        Figure::at_most("gap in test accuracy", number(&both, "/test_gap")?, 0.005),
    ])
}

/// The same model on the same pixels: so many `singles`, each in a call of its own, and all in one call. The sides
/// take turns for so many `rounds`, and each one's least time counts.
pub fn predict(rig: &Rig, data: &str, pretrained: Pretrained, singles: usize, rounds: usize) -> Figures {
    rig.install_wheel()?;
    let (desk, (pictures, labels)) = (rig.desk()?, sample(rig, data)?);
    let (model, array) = (desk.path("model.ocellus"), desk.path("pictures.npy"));
    let options = TrainOptions { effort: Effort::Quick, pretrained, ..TrainOptions::default() };
    ocellus::train(Data::labelled(pictures.iter().zip(labels).step_by(5))?, &options)?.model.save(&model)?;
    write_npy(&array, &stacked(&pictures)?)?;

    let classifier = ocellus::load(&model)?;
    let arguments = [model.display().to_string(), array.display().to_string(), singles.to_string()];
    let (mut rust, mut python) = ([f64::MAX; 2], [f64::MAX; 2]);
    let least = |old: [f64; 2], new: [f64; 2]| [old[0].min(new[0]), old[1].min(new[1])];
    for _ in 0..rounds {
        let times = rig.peer("package", "predict_arrays.py", &arguments.each_ref().map(String::as_str))?;
        python = least(python, [number(&times, "/one")?, number(&times, "/all")?]);
        rust =
            least(rust, rust_times(&classifier, &pictures, singles, number(&times, "/repeats")? as usize)?);
    }
    let figures = ["one picture", "1,000 pictures"].into_iter().zip(rust).zip(python);
    let compare = |((what, rust), python): ((&str, f64), f64)| {
        let what = format!("{what}: {:.4} ms, in Rust {:.4} ms; ratio", 1e3 * python, 1e3 * rust);
        Figure::at_most(&what, python / rust, 1.1)
    };
    Ok(figures.map(compare).collect())
}

fn rust_times(model: &Classifier, pictures: &[Picture], singles: usize, repeats: usize) -> Result<[f64; 2]> {
    let one_by_one = || Ok(pictures[..singles].iter().try_for_each(|it| model.predict(it).map(drop))?);
    let at_once = || Ok(model.predict_pictures(pictures).map(drop)?);
    Ok([fastest(repeats, one_by_one)?.0 / singles as f64, fastest(repeats, at_once)?.0])
}

/// Pictures from all over the data set, with their folders' names.
fn sample(rig: &Rig, data: &str) -> Result<(Vec<Picture>, Vec<String>)> {
    let source = Source::open(&rig.data.join(data))?;
    let paths = source.pictures();
    let read = |at: usize| {
        let path = &paths[at * paths.len() / PICTURES];
        let label = path.rsplit('/').nth(1).context("a picture lies in no folder")?;
        Ok((load(&source.read(path)?, &[])?, label.to_owned()))
    };
    (0..PICTURES).map(read).collect()
}

fn stacked(pictures: &[Picture]) -> Result<Array4<u8>> {
    let (shape, bytes) =
        (pictures[0].shape, pictures.iter().flat_map(|it| it.bytes().to_vec()).collect_vec());
    Ok(Array4::from_shape_vec((pictures.len(), shape.height, shape.width, shape.channels), bytes)?)
}
