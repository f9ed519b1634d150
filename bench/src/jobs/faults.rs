//! `train --good` with its defaults, and a classifier on pictures that are like none of its classes.

use std::fs;

use anyhow::Result;
use serde_json::Value;

use super::network::photos;
use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, Timed, number};

const MODEL: &str = "out/model.ocellus";

pub fn bottles(rig: &Rig) -> Figures {
    let desk = rig.desk()?;
    let peer = rig.peer("torch", "faults.py", &[&rig.data("bottles"), "252"])?;
    let (run, mut figures) = train(rig, &desk, "bottles", 0.995)?;
    let seconds = number(&peer, "/train_s")? + number(&peer, "/test_s")?;
    figures.extend([
        Figure::at_least(
            "ROC AUC of the pixels",
            number(&desk.results()?, "/anomalies/bottles/test/pixel_roc_auc")?,
            0.98,
        ),
        Figure::speed("training and testing", run.seconds, "the reference at 252", seconds, 2.0),
    ]);

    fs::create_dir(desk.path("ten"))?;
    for (index, photo) in photos(rig, "bottles/train")?.iter().take(10).enumerate() {
        fs::copy(
            photo,
            desk.path(&format!("ten/{index}")).with_extension(photo.extension().unwrap_or_default()),
        )?;
    }
    desk.ocellus(&["train", "--good", "ten", "--out", "few"])?;
    desk.ocellus(&["evaluate", "few/model.ocellus", &rig.data("bottles"), "--out", "out"])?;
    figures.push(Figure::at_least(
        "ROC AUC from ten pictures",
        number(&desk.results()?, "/anomalies/model/test/roc_auc")?,
        0.97,
    ));
    Ok(figures)
}

pub fn tiles(rig: &Rig) -> Figures {
    Ok(train(rig, &rig.desk()?, "tiles", 0.95)?.1)
}

fn train(rig: &Rig, desk: &Desk, name: &str, least_auc: f64) -> Result<(Timed, Vec<Figure>)> {
    let run = desk.ocellus(&["train", "--good", &rig.data(name), "--out", "out"])?;
    let test = desk.results()?["anomalies"][name]["test"].take();
    let figures = vec![
        Figure::at_least("ROC AUC", number(&test, "/roc_auc")?, least_auc),
        Figure::note("false alarms", number(&test, "/false_alarm_rate")?),
        Figure::at_most(
            "the low end of their interval",
            number(&test, "/intervals/false_alarm_rate/0")?,
            0.02,
        ),
        Figure::at_most("model, MB", fs::metadata(desk.path(MODEL))?.len() as f64 / 1e6, 40.0),
        Figure::note("seconds", run.seconds),
        Figure::note("peak MiB", run.peak_mib),
    ];
    Ok((run, figures))
}

pub fn unfamiliar(rig: &Rig) -> Figures {
    let desk = rig.desk()?;
    desk.ocellus(&["train", &rig.data("land-use"), "--out", "out"])?;
    let mut figures = Vec::new();
    for name in ["bottles/train", "cats"] {
        let rows: Vec<Value> = serde_json::from_str(
            &desk.ocellus(&["predict", MODEL, &rig.data(name), "--format=json"])?.stdout,
        )?;
        let sure = rows.iter().filter(|row| row["score"].as_f64() >= Some(0.6)).count();
        figures.push(Figure::at_most(
            &format!("share of {name} that scores 0.6"),
            sure as f64 / rows.len() as f64,
            0.05,
        ));
    }
    let (accuracy, loss) = (desk.chosen("test/accuracy")?, desk.chosen("test/log_loss")?);
    desk.ocellus(&["run", "out/pipeline.toml", "--set=models.pretrained.familiarity=false", "--out", "out"])?;
    figures.extend([
        Figure::at_least(
            "accuracy, against that without familiarity",
            accuracy,
            desk.chosen("test/accuracy")?,
        ),
        Figure::at_most("log loss, against the same", loss, desk.chosen("test/log_loss")?),
    ]);
    Ok(figures)
}
