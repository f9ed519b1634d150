//! The tree families: the face study's searches as whole processes, and single fits in memory.

use anyhow::Context;
use ocellus::core::Params;

use crate::examples::Examples;
use crate::figure::{Figure, Figures};
use crate::rig::{Rig, fastest, number};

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
        let theirs = rig.peer(environment, "tree_search.py", &[&rig.data("faces.zip"), peer, features])?;
        number(&theirs, "/seconds")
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
    let (train, test) = (Examples::read(&desk, "train")?, Examples::read(&desk, "test")?);
    let (fit, model) = fastest(2, || train.fit(family, &Params::default()))?;
    let (predict, scores) = fastest(5, || Ok(model.scores(test.rows.view())?))?;
    let accuracy = test.accuracy(&scores);

    let mut figures = Vec::new();
    for (peer, theirs) in peers.as_object().context("the peers' results are a table")? {
        let least = number(theirs, "/accuracy")? - ACCURACY_SLACK;
        figures.extend([
            Figure::speed("fit", fit, peer, number(theirs, "/fit")?, 2.0),
            Figure::speed("predict", predict, peer, number(theirs, "/predict")?, 2.0),
            Figure::at_least(&format!("accuracy, beside {peer}"), accuracy, least),
        ]);
    }
    Ok(figures)
}
