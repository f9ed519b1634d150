//! The training pictures that explain a classifier.

use itertools::Itertools;
use ndarray::{Array2, ArrayView1};
use ocellus_classifier::{Classifier, View};
use ocellus_core::{Explanation, Gallery, Result, Sample, params};

use super::{ClassPredictions, Learner, Search};
use crate::samples::{pick, spread};

const MOST_EXPLAINED_MISTAKES: usize = 6;
const NEIGHBOURS: usize = 5;
/// The map and the neighbours draw on as many training pictures as have this many values in their rows.
const NEIGHBOURHOOD_VALUES: usize = 8 << 20;
const MOST_MAP_POINTS: usize = 1000;

type Map = Vec<(f32, f32, usize)>;

impl Learner<'_> {
    /// The training pictures that the winner rests on, such as support vectors.
    pub(crate) fn supporting_samples(
        &self,
        search: &Search,
        classifier: &Classifier,
    ) -> Result<Vec<Gallery>> {
        let winner = &self.plan.candidates[search.winner()];
        let views = self.plan.designs[winner.design].training_views.len();
        let galleries = classifier.members[0].models[0].model.explain().into_iter().map(|explanation| {
            let Explanation::Rows { title, rows } = explanation else { return Ok(None) };
            let samples =
                rows.iter().map(|&row| row as usize / views).unique().map(|sample| self.samples[sample]);
            let entries =
                samples.map(|sample| (sample, classifier.decision.classes[sample.class.index()].clone()));
            self.experiment.loader.gallery(&title, entries.collect(), classifier)
        });
        galleries.flatten_ok().collect()
    }

    /// A map of the training pictures, and those nearest to each of the worst mistakes.
    pub(crate) fn neighbourhood(&self, test: &ClassPredictions) -> Result<(Map, Vec<Gallery>)> {
        let classifier = test.classifier;
        let (chain, loader) = (&classifier.members[0].chain, &self.experiment.loader);
        let rows = |samples: &[&Sample]| chain.rows(&|leaf| loader.rows(leaf, samples, &[View::default()]));
        let features: usize = chain.leaves().iter().map(|leaf| leaf.extractor.features()).sum();
        let known = spread(&self.samples, (NEIGHBOURHOOD_VALUES / features).max(NEIGHBOURS));
        let known_rows = rows(&known)?;

        let mistakes = test.mistakes().into_iter().take(MOST_EXPLAINED_MISTAKES).collect_vec();
        let mistaken =
            if mistakes.is_empty() { Array2::zeros((0, 0)) } else { rows(&pick(&test.samples, &mistakes))? };
        let galleries = mistakes.iter().zip(mistaken.rows()).map(|(&at, row)| {
            let (sample, caption) = test.taken_for(at);
            let distances = known_rows.rows().into_iter().map(|other| (&other - &row).pow2().sum());
            let others = distances.zip(&known).filter(|(_, other)| other.path != sample.path);
            let nearest = others.k_smallest_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0));
            let nearest =
                nearest.map(|(_, &other)| (other, classifier.decision.classes[other.class.index()].clone()));
            let entries = std::iter::once((sample, caption)).chain(nearest);
            loader.gallery(&sample.path, entries.collect(), classifier)
        });
        let galleries = galleries.flatten_ok().collect::<Result<_>>()?;

        let shown = spread(&(0..known.len()).collect_vec(), MOST_MAP_POINTS);
        let points = known_rows.select(ndarray::Axis(0), &shown);
        let pca = self.experiment.context.registry.transform("pca")?;
        let places = pca.fit(&params! { "components": 2 }, points.view(), 0)?.apply(points);
        let point = |(place, at): (ArrayView1<f32>, usize)| {
            (place[0], *place.get(1).unwrap_or(&0.0), known[at].class.index())
        };
        Ok((places.outer_iter().zip(shown).map(point).collect(), galleries))
    }
}
