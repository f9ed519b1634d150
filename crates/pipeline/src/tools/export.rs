//! A pipeline's data, features, scores and searches as `.npy` and CSV files, for other tools.

use std::path::Path;

use itertools::Itertools;
use ndarray::Array1;
use ndarray_npy::WriteNpyExt;
use ocellus_classifier::View;
use ocellus_core::{At, Result, Sample};
use ocellus_dataset::to_csv;
use ocellus_train::{ClassPredictions, Search};

use crate::Pipeline;
use crate::output::Output;
use crate::run::Run;
use crate::stages::task::{classifier, search};

impl Pipeline {
    /// Writes the files that `docs/interchange.md` lists, computing whatever the store lacks.
    pub fn export(&self, folder: &Path) -> Result<()> {
        self.with_run(|run| {
            let mut export = Export { run, output: Output::new(folder) };
            if run.experiment.is_some() {
                export.dataset()?;
            }
            let sets = self.models.values().flat_map(|plan| &plan.features);
            sets.unique().try_for_each(|name| export.features(name))?;
            self.models.keys().try_for_each(|name| export.model(name))?;
            export.output.commit(false)
        })
    }
}

struct Export<'a> {
    run: &'a Run<'a>,
    output: Output,
}

impl<'a> Export<'a> {
    fn dataset(&mut self) -> Result<()> {
        let classes = &self.run.experiment().dataset.classes;
        let mut rows = vec![["split", "path", "label", "class", "group"].map(String::from).to_vec()];
        for (split, samples) in self.splits() {
            let labels: Array1<i64> = samples.iter().map(|sample| sample.class.0.into()).collect();
            self.npy(&format!("labels-{split}.npy"), &labels)?;
            rows.extend(samples.iter().map(|Sample { path, class, group, .. }| {
                let (label, class) = (classes[class.index()].clone(), class.0.to_string());
                vec![split.into(), path.clone(), label, class, group.to_string()]
            }));
        }
        self.csv("dataset.csv", rows)
    }

    /// The set's first variant, fitted to the training split.
    fn features(&mut self, name: &str) -> Result<()> {
        let experiment = self.run.experiment();
        let [(_, train), (_, test)] = self.splits();
        let plain = [View::default()];
        let set = &self.run.pipeline.feature_sets.0[name][0].value;
        let (chain, rows) =
            experiment.fit_chain(set, &train, &|leaf| experiment.loader.rows(leaf, &train, &plain))?;
        self.npy(&format!("features/{name}-train.npy"), &rows)?;
        if test.is_empty() {
            return Ok(());
        }
        let rows = chain.rows(&|leaf| experiment.loader.rows(leaf, &test, &plain))?;
        self.npy(&format!("features/{name}-test.npy"), &rows)
    }

    fn model(&mut self, name: &str) -> Result<()> {
        let search = search(self.run, name)?;
        self.csv(&format!("models/{name}-search.csv"), search_table(&search))?;
        let [_, (_, test)] = self.splits();
        let classifier = classifier(self.run, name)?;
        let test = ClassPredictions::new(self.run.experiment().loader, &classifier, test)?;
        self.scores(&format!("models/{name}-test"), &test)?;
        let out_of_fold = self.run.learner(name).out_of_fold(&classifier, &search);
        self.scores(&format!("models/{name}-out-of-fold"), &out_of_fold)
    }

    fn scores(&mut self, stem: &str, predictions: &ClassPredictions) -> Result<()> {
        if predictions.samples.is_empty() {
            return Ok(());
        }
        let classes = &self.run.experiment().dataset.classes;
        let header = ["path", "truth", "label"].map(String::from).into_iter();
        let header = header.chain(classes.iter().map(|class| format!("p_{class}"))).collect();
        let rows =
            itertools::izip!(&predictions.samples, &predictions.labels, predictions.probabilities.rows());
        let rows = rows.map(|(sample, label, probabilities)| {
            let names = [&sample.path, &classes[sample.class.index()], &classes[label.index()]];
            names.into_iter().cloned().chain(probabilities.iter().map(f64::to_string)).collect()
        });
        self.csv(&format!("{stem}.csv"), std::iter::once(header).chain(rows).collect())?;
        self.npy(&format!("{stem}.npy"), &predictions.probabilities)
    }

    fn splits(&self) -> [(&'static str, Vec<&'a Sample>); 2] {
        let dataset = &self.run.experiment().dataset;
        [("train", dataset.train.iter().collect()), ("test", dataset.test.iter().collect())]
    }

    fn npy(&mut self, path: &str, array: &impl WriteNpyExt) -> Result<()> {
        let mut bytes = Vec::new();
        array.write_npy(&mut bytes).at(path)?;
        self.output.add(path, &bytes)
    }

    fn csv(&mut self, path: &str, rows: Vec<Vec<String>>) -> Result<()> {
        self.output.add(path, to_csv(rows).as_bytes())
    }
}

fn search_table(search: &Search) -> Vec<Vec<String>> {
    let keys =
        search.candidates.iter().flat_map(|candidate| candidate.params.0.keys()).unique().collect_vec();
    let header =
        ["features"].into_iter().chain(keys.iter().map(|key| key.as_str())).chain(["cv_score", "share"]);
    let rows = search.candidates.iter().map(|candidate| {
        let params = keys.iter().map(|key| match candidate.params.0.get(*key) {
            Some(value) => value.as_str().map_or_else(|| value.to_string(), String::from),
            None => String::new(),
        });
        let figures = [candidate.cv_score, Some(candidate.share)].map(|figure| figure.iter().join(""));
        std::iter::once(candidate.features.clone()).chain(params).chain(figures).collect()
    });
    std::iter::once(header.map(String::from).collect()).chain(rows).collect()
}
