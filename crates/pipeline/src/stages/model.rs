//! `search:NAME`, `fit:NAME` and `evaluate:NAME`.

use ocellus_classifier::{Classifier, ModelFile};
use ocellus_core::{Result, Sample, params};

use crate::graph::{RELEASE, Task};
use crate::run::Run;
use crate::study::{Assessment, Search};

pub fn search(run: &Run, name: &str) -> Result<Search> {
    let search = || run.learner(name).search();
    if run.pipeline.models[name].folds.is_some() {
        run.stage(Task::Search(name.to_owned()), search)
    } else {
        search()
    }
}

pub fn fit(run: &Run, name: &str) -> Result<ModelFile> {
    run.stage(Task::Fit(name.to_owned()), || fit_to(run, name, run.study().dataset.train.iter().collect()))
}

/// What the model's search chose, fitted to `samples`.
pub fn fit_to<'a>(run: &'a Run, name: &str, samples: Vec<&'a Sample>) -> Result<ModelFile> {
    let search = search(run, name)?;
    let best = search.best();
    let about = params! {
        "family": run.pipeline.models[name].settings.family.as_str(),
        "features": best.features.as_str(),
        "params": best.params.0.clone(),
        "cv_score": best.cv_score,
        "training_pictures": samples.len(),
        "ocellus": RELEASE,
    };
    Ok(ModelFile::new(run.learner(name).on(samples.clone()).fit(&search)?.save(), about, samples))
}

/// The model as a user of its file would get it.
pub fn classifier(run: &Run, name: &str) -> Result<Classifier> {
    Classifier::load(&fit(run, name)?.root, &run.pipeline.registry)
}

pub fn evaluate(run: &Run, name: &str) -> Result<Assessment> {
    run.stage(Task::Evaluate(name.to_owned()), || {
        run.learner(name).assess(&search(run, name)?, &classifier(run, name)?)
    })
}
