//! Exported models in ONNX Runtime, against the program's own answers.

use anyhow::{Context, Result};
use itertools::{Itertools, iproduct, izip};
use serde::Deserialize;
use serde_json::Value;

use super::boxes;
use super::network::photos;
use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, number};

const MODEL: &str = "out/model.ocellus";

#[derive(Deserialize)]
struct Answers {
    classes: Vec<String>,
    rows: Vec<Outputs>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outputs {
    probabilities: Vec<f64>,
    boxes: Vec<[f64; 4]>,
    scores: Vec<f64>,
    labels: Vec<usize>,
    anomaly: f64,
}

pub fn classifier(rig: &Rig, name: &str) -> Figures {
    let (desk, pictures) = (rig.desk()?, test_pictures(rig, name)?);
    let Answers { classes, rows } = answers(rig, &desk, &[&rig.data(name)], &pictures)?;
    let arguments =
        ["predict", MODEL, "--format=json"].into_iter().chain(pictures.iter().map(String::as_str));
    let ours: Vec<Value> = serde_json::from_str(&desk.ocellus(&arguments.collect_vec())?.stdout)?;
    let agrees = |(theirs, ours): &(&Outputs, Value)| {
        let best = theirs.probabilities.iter().position_max_by(|a, b| a.total_cmp(b));
        best.is_some_and(|best| ours["label"] == classes[best])
    };
    let same = rows.iter().zip_eq(ours).filter(agrees).count();
    Ok(vec![Figure::at_least("share with the same label", same as f64 / rows.len() as f64, 0.99)])
}

pub fn detector(rig: &Rig, name: &str) -> Figures {
    let (desk, pictures) = (rig.desk()?, boxes::test_pictures(rig, name)?);
    let Answers { classes, rows } = answers(rig, &desk, &["--boxes", &rig.data(name)], &pictures)?;
    let mut table = "image,label,score,x,y,width,height\n".to_owned();
    for (path, found) in pictures.iter().zip(rows) {
        for (label, score, rect) in izip!(found.labels, found.scores, found.boxes) {
            table += &format!("{path},{},{score},{}\n", classes[label], rect.iter().join(","));
        }
    }
    let [ours, theirs] = boxes::scores(rig, &desk, name, &table)?;
    let ours = number(&ours, "/map50")?;
    Ok(vec![
        Figure::note("mAP50", ours),
        Figure::at_most("the gap to it", (number(&theirs, "/map50")? - ours).abs(), 0.01),
    ])
}

pub fn fault_finder(rig: &Rig, name: &str) -> Figures {
    let (desk, pictures) = (rig.desk()?, test_pictures(rig, name)?);
    let rows = answers(rig, &desk, &["--good", &rig.data(name)], &pictures)?.rows;
    let (good, faulty): (Vec<_>, Vec<_>) =
        pictures.iter().zip(&rows).partition(|it| it.0.contains("test/good"));
    let ordered =
        iproduct!(&good, &faulty).filter(|(good, faulty)| good.1.anomaly < faulty.1.anomaly).count();
    let ours = number(&desk.results()?["anomalies"][name], "/test/roc_auc")?;
    let gap = (ordered as f64 / (good.len() * faulty.len()) as f64 - ours).abs();
    Ok(vec![Figure::note("ROC AUC", ours), Figure::at_most("the gap to it", gap, 0.01)])
}

fn test_pictures(rig: &Rig, name: &str) -> Result<Vec<String>> {
    let paths = photos(rig, &format!("{name}/test"))?;
    paths.iter().map(|path| Ok(path.to_str().context("a path is not UTF-8")?.into())).collect()
}

/// Trains on the `data`, exports the model and runs it.
fn answers(rig: &Rig, desk: &Desk, data: &[&str], pictures: &[String]) -> Result<Answers> {
    desk.ocellus(&[&["train", "--out", "out"], data].concat())?;
    desk.ocellus(&["export", MODEL, "--to", "model.onnx"])?;
    let model = desk.path("model.onnx").display().to_string();
    let arguments = [&model].into_iter().chain(pictures).map(String::as_str).collect_vec();
    Ok(serde_json::from_value(rig.peer("torch", "exported.py", &arguments)?)?)
}
