//! The tree families: the face study's searches as whole processes, and single fits in memory.

use anyhow::{Context, Result};
use ndarray_npy::read_npy;
use ocellus::core::{ClassId, Params, Training, most_probable};
use ocellus::ndarray::{Array1, Array2};

use super::Figures;
use crate::figure::Figure;
use crate::rig::{Desk, Rig, fastest, number};

/// Accuracies this close count as equal: seeds alone move them by about as much.
const ACCURACY_SLACK: f64 = 0.005;

/// Our whole process from an empty store, against the reference's search, scaled up from a part of it.
pub fn search(rig: &Rig, family: &str, features: &str, target: f64) -> Figures {
    let name = format!("{family}-{features}");
    let ours = rig.desk()?.run("faces.toml", &["--only", &name])?.seconds;
    let (environment, reference, rival) = match family {
        "adaboost" => ("samme", "adaboost", None),
        "boosting" => ("main", "xgboost", Some("lightgbm")),
        _ => ("main", "forest", Some("intelex")),
    };
    let seconds = |peer: &str| {
        number(
            &rig.peer(environment, "tree_search.py", &[&rig.data("faces.zip"), peer, features])?,
            "/seconds",
        )
    };
    let mut figures = vec![Figure::speed(&name, ours, "the reference (scaled)", seconds(reference)?, target)];
    if let Some(rival) = rival {
        figures.push(Figure::note(&format!("times faster than {rival} (scaled)"), seconds(rival)? / ours));
    }
    Ok(figures)
}

/// One fit with the family's defaults, and one batch of predictions, against each peer's.
pub fn single(rig: &Rig, family: &str, samples: usize) -> Figures {
    let desk = rig.desk()?;
    let arguments =
        [&rig.data("faces.zip"), family, &samples.to_string(), &desk.path("").display().to_string()];
    let peers = rig.peer("main", "tree_fit.py", &arguments)?;
    let ((rows, labels), (test_rows, test_labels)) = (read(&desk, "")?, read(&desk, "test_")?);
    let weights = vec![1.0; samples];
    let train = Training {
        rows: rows.view(),
        labels: &labels,
        weights: &weights,
        classes: 2,
        seed: 1,
        memory: usize::MAX,
    };
    let registry = ocellus::registry();
    let (fit, model) = fastest(2, || Ok(registry.family(family)?.fit(&Params::default(), &train)?))?;
    let (predict, scores) = fastest(5, || Ok(model.scores(test_rows.view())?))?;
    let correct = scores.outer_iter().zip(&test_labels).filter(|(row, label)| most_probable(*row) == **label);
    let accuracy = correct.count() as f64 / test_labels.len() as f64;

    let mut figures = Vec::new();
    for (peer, theirs) in peers.as_object().context("the peers' results are a table")? {
        figures.extend([
            Figure::speed("fit", fit, peer, number(theirs, "/fit")?, 2.0),
            Figure::speed("predict", predict, peer, number(theirs, "/predict")?, 2.0),
            Figure::at_least(
                &format!("accuracy, beside {peer}"),
                accuracy,
                number(theirs, "/accuracy")? - ACCURACY_SLACK,
            ),
        ]);
    }
    Ok(figures)
}

fn read(desk: &Desk, prefix: &str) -> Result<(Array2<f32>, Vec<ClassId>)> {
    let labels: Array1<u32> = read_npy(desk.path(&format!("{prefix}labels.npy")))?;
    Ok((read_npy(desk.path(&format!("{prefix}rows.npy")))?, labels.into_iter().map(ClassId).collect()))
}
