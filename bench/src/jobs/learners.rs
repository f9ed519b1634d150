//! The SVM and logistic regression against scikit-learn, its Intel extension and NumPy.

use anyhow::{Context, Result};
use ocellus::core::params;
use serde_json::Value;

use crate::examples::Examples;
use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, fastest, number};

/// One fit and one prediction on so many face patches.
pub fn svm(rig: &Rig, rows: &str) -> Figures {
    let (desk, theirs) = peer(rig, "machines", &[rows])?;
    let (train, test) = (Examples::read(&desk, "train")?, Examples::read(&desk, "test")?);
    let params = params! { "c": number(&theirs, "/c")? };
    let (fit, model) = fastest(5, || train.fit("svm", &params))?;
    let (predict, scores) = fastest(5, || Ok(model.scores(test.rows.view())?))?;
    let mut figures = Vec::new();
    for name in ["scikit-learn", "scikit-learn-intelex"] {
        figures.extend([
            Figure::speed("fit", fit, name, number(&theirs[name], "/fit")?, 2.0),
            Figure::speed("predict", predict, name, number(&theirs[name], "/predict")?, 2.0),
            Figure::at_least("accuracy", test.accuracy(&scores), number(&theirs[name], "/accuracy")? - 0.005),
        ]);
    }
    Ok(figures)
}

/// One fit on the cats with each kind of penalty.
pub fn penalties(rig: &Rig) -> Figures {
    let (desk, theirs) = peer(rig, "penalties", &[])?;
    let train = Examples::read(&desk, "train")?;
    let mut figures = Vec::new();
    for theirs in theirs.as_array().context("the peer gave no list")? {
        let (l1, l2) = (number(theirs, "/l1")?, number(theirs, "/l2")?);
        let params = params! { "l1": l1, "l2": l2 };
        let (seconds, model) = fastest(3, || train.fit("logistic", &params))?;
        figures.extend([
            Figure::speed(&params.to_string(), seconds, "liblinear", number(theirs, "/seconds")?, 3.0),
            Figure::at_most("objective", train.objective(&*model, l1, l2)?, number(theirs, "/objective")?),
        ]);
    }
    Ok(figures)
}

/// Our whole process on the cats' path of 20 penalties, against the peer's search alone.
pub fn path(rig: &Rig) -> Figures {
    let (desk, theirs) = peer(rig, "path", &[])?;
    let ours = desk.run("cats.toml", &["--only", "logistic"])?;
    Ok(vec![
        Figure::speed("search", ours.seconds, "liblinear (scaled)", number(&theirs, "/seconds")?, 10.0),
        Figure::note("best CV score", number(&desk.results()?, "/models/logistic/best/cv_score")?),
    ])
}

/// Our whole process on the cat study's recipe, against NumPy's loop alone.
pub fn descent(rig: &Rig) -> Figures {
    let (desk, theirs) = peer(rig, "descent", &[])?;
    let ours = desk.run("cats.toml", &["--only", "descent"])?;
    let accuracy = number(&desk.results()?, "/models/descent/test/accuracy")?;
    Ok(vec![
        Figure::speed("descent", ours.seconds, "NumPy", number(&theirs, "/fit_seconds")?, 8.0),
        Figure::at_most("peak MiB", ours.peak_mib, 300.0),
        Figure::at_most("gap in test accuracy", (accuracy - number(&theirs, "/test")?).abs(), 0.04),
    ])
}

/// The peer's results, and the folder where it left its rows.
fn peer<'a>(rig: &'a Rig, job: &str, arguments: &[&str]) -> Result<(Desk<'a>, Value)> {
    let desk = rig.desk()?;
    let folder = desk.path("").display().to_string();
    Ok((desk, rig.peer("main", "learners.py", &[&[job, &rig.data(""), &folder], arguments].concat())?))
}
