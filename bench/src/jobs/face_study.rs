//! `pipelines/faces.toml` against the reference script.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, fastest, number, read_json};

const PIPELINE: &str = "faces.toml";

/// Our whole process from an empty store, against the reference's search alone.
pub fn kernel_search(rig: &Rig, model: &str, features: &str, target: f64) -> Figures {
    let name = format!("{model}-{features}");
    let (ours, _) = fastest(3, || rig.desk()?.run(PIPELINE, &["--only", &name]))?;
    let theirs = rig.peer("main", "face_search.py", &[&rig.data("faces.zip"), model, features])?;
    Ok(vec![Figure::speed(&name, ours, "scikit-learn", number(&theirs, "/seconds")?, target)])
}

/// Every candidate's score against the reference's, and the same bytes however the run is made.
pub fn agreement(rig: &Rig) -> Figures {
    let (desk, other) = (rig.desk()?, rig.desk()?);
    let bytes = |desk: &Desk| std::fs::read(desk.path("out/results.json"));
    let cold = desk.run(PIPELINE, &["--threads", "2"])?;
    let (first, results) = (bytes(&desk)?, desk.results()?);
    let cached = desk.run(PIPELINE, &[])?;
    other.run(PIPELINE, &["--threads", "1"])?;
    let mut figures = vec![
        Figure::holds("results.json is the same cold and cached", first == bytes(&desk)?),
        Figure::holds("results.json is the same on 1 and 2 threads", first == bytes(&other)?),
        Figure::speed("cached run", cached.seconds, "cold", cold.seconds, 50.0),
        Figure::note("faces that the scan finds, of 23", number(&results, "/scans/nasa/found")?),
        Figure::note("its false alarms", number(&results, "/scans/nasa/false_alarms")?),
    ];
    let reference = |name: &str| read_json(&rig.reference.join(format!("{name}.json")));
    for name in ["svm-pixels", "laplacian-pixels", "svm-boxes"] {
        let theirs = reference(name)?;
        let (mean, worst) = gaps(&results["models"][name], &theirs)?;
        let accuracy = number(&rerun(&desk, name, &[&theirs["best"]])?, "/test/accuracy")?;
        let test = (accuracy - number(&theirs, "/test/accuracy")?).abs();
        let gaps = [("mean CV", mean, 0.001), ("worst CV", worst, 0.01), ("test", test, 0.005)];
        figures
            .extend(gaps.map(|(what, gap, most)| Figure::at_most(&format!("{name}, {what} gap"), gap, most)));
    }
    for name in ["adaboost-pixels", "adaboost-boxes", "boosting-pixels"] {
        let (ours, theirs) = (&results["models"][name], reference(name)?);
        figures.push(Figure::at_most(&format!("{name}, mean CV gap"), gaps(ours, &theirs)?.0, 0.005));
        for (what, at, slack) in
            [("best CV score", "/best/cv_score", 0.01), ("test ROC AUC", "/test/roc_auc", 0.02)]
        {
            let least = number(&theirs, at)? - slack;
            figures.push(Figure::at_least(&format!("{name}, {what}"), number(ours, at)?, least));
        }
    }
    let theirs = reference("forest-pixels")?;
    let ours = rerun(&desk, "forest-pixels", &candidates(&theirs)?.iter().collect::<Vec<_>>())?;
    let (mean, _) = gaps(&ours, &theirs)?;
    figures.push(Figure::at_most("forest-pixels, mean CV gap on the same draws", mean, 0.025));
    Ok(figures)
}

/// A model's results with the reference's candidates in place of its own search.
fn rerun(desk: &Desk, name: &str, listed: &[&Value]) -> Result<Value> {
    let mut file: toml::Table = std::fs::read_to_string(desk.pipeline(PIPELINE))?.parse()?;
    let model = file["models"][name].as_table_mut().context("a model is a table")?;
    model.remove("draws");
    let params = model["params"].as_table_mut().context("params is a table")?;
    params.retain(|key, _| listed[0]["params"].get(key).is_none());
    let listed: Vec<_> = listed.iter().map(|candidate| &candidate["params"]).collect();
    model.insert("candidates".into(), toml::Value::try_from(listed)?);
    std::fs::write(desk.path("listed.toml"), file.to_string())?;
    desk.run(&desk.path("listed.toml").display().to_string(), &["--only", name])?;
    Ok(desk.results()?["models"][name].take())
}

/// The mean and the largest difference in CV score between candidates with the same parameters.
fn gaps(ours: &Value, theirs: &Value) -> Result<(f64, f64)> {
    let gap = |candidate: &Value| {
        let same = |other: &&Value| {
            candidate["params"].as_object().into_iter().flatten().all(|(key, value)| {
                let both = value.as_f64().zip(other["params"][key].as_f64());
                both.is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a)
            })
        };
        let twin =
            candidates(ours)?.iter().find(same).with_context(|| format!("we did not try {candidate}"))?;
        Ok((number(twin, "/cv_score")? - number(candidate, "/cv_score")?).abs())
    };
    let gaps = candidates(theirs)?.iter().map(gap).collect::<Result<Vec<_>>>()?;
    Ok((gaps.iter().sum::<f64>() / gaps.len() as f64, gaps.iter().copied().fold(0.0, f64::max)))
}

fn candidates(model: &Value) -> Result<&Vec<Value>> {
    model["candidates"].as_array().context("there are no candidates")
}
