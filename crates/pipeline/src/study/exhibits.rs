//! Choosing the pictures that a report shows.

use itertools::Itertools;
use ndarray::Array2;
use ocellus_classifier::{Classifier, View};
use ocellus_core::results::{Gallery, Thumbnail};
use ocellus_core::{Dataset, Explanation, Prepare, Result, Sample};
use ocellus_search::principal_plane;

use super::{Corpus, Learner, Predictions, Search, pick, spread};

const THUMBNAIL_SIDE: usize = 96;
const MOST_THUMBNAILS: usize = 24;
const MOST_CLASS_SAMPLES: usize = 12;
const MOST_EXPLAINED_MISTAKES: usize = 6;
const NEIGHBOURS: usize = 5;
/// The map and the neighbours draw on as many training pictures as have this many values in their rows.
const NEIGHBOURHOOD_VALUES: usize = 8 << 20;
const MOST_MAP_POINTS: usize = 1000;

impl Corpus<'_> {
    /// A few pictures of each class.
    pub fn class_galleries(&self, dataset: &Dataset, steps: &[Prepare]) -> Result<Vec<Gallery>> {
        let samples = if dataset.train.is_empty() { &dataset.test } else { &dataset.train };
        let by_class =
            samples.iter().into_group_map_by(|sample| sample.class).into_iter().sorted_by_key(|c| c.0);
        let classes =
            by_class.map(|(class, all)| (class, all.len(), spread(&all, MOST_CLASS_SAMPLES))).collect_vec();
        let shown = classes.iter().flat_map(|(_, _, shown)| shown).map(|&sample| (sample, String::new()));
        let mut thumbnails = self.thumbnails(shown.collect(), steps)?.into_iter();
        let gallery = |(class, total, shown): (ocellus_core::ClassId, usize, Vec<_>)| Gallery {
            title: dataset.classes[class.index()].clone(),
            total,
            thumbnails: thumbnails.by_ref().take(shown.len()).collect(),
        };
        Ok(classes.into_iter().map(gallery).collect())
    }

    /// The first of the samples at `positions`, each with its own class and the one that it was taken for.
    pub fn wrong_labels(
        &self,
        title: &str,
        classifier: &Classifier,
        predictions: &Predictions,
        positions: &[usize],
    ) -> Result<Option<Gallery>> {
        let entries =
            positions.iter().map(|&at| (predictions.samples[at], taken_for(classifier, predictions, at)));
        self.gallery(title, entries.collect(), classifier)
    }

    fn gallery(
        &self,
        title: &str,
        mut entries: Vec<(&Sample, String)>,
        classifier: &Classifier,
    ) -> Result<Option<Gallery>> {
        let total = entries.len();
        entries.truncate(MOST_THUMBNAILS);
        let thumbnails = self.thumbnails(entries, classifier.main_leaf().loading_steps())?;
        Ok((total > 0).then(|| Gallery { title: title.to_owned(), total, thumbnails }))
    }

    fn thumbnails(&self, entries: Vec<(&Sample, String)>, steps: &[Prepare]) -> Result<Vec<Thumbnail>> {
        let pictures = self.pictures(&entries.iter().map(|(sample, _)| *sample).collect_vec(), steps)?;
        let thumbnail = |((sample, caption), picture): ((&Sample, String), _)| Thumbnail {
            path: sample.path.clone(),
            caption,
            picture: ocellus_data::thumbnail(picture, THUMBNAIL_SIDE),
        };
        Ok(entries.into_iter().zip(&pictures).map(thumbnail).collect())
    }
}

type Map = Vec<(f32, f32, usize)>;

impl Learner<'_> {
    /// The training pictures that the winner rests on, such as support vectors.
    pub(super) fn supporting_samples(
        &self,
        search: &Search,
        classifier: &Classifier,
    ) -> Result<Vec<Gallery>> {
        let winner = &self.plan.candidates[search.kept.first().map_or(0, |(&winner, _)| winner)];
        let views = self.plan.designs[winner.design].training_views.len();
        let galleries = classifier.members[0].models[0].model.explain().into_iter().map(|explanation| {
            let Explanation::Rows { title, rows } = explanation else { return Ok(None) };
            let samples =
                rows.iter().map(|&row| row as usize / views).unique().map(|sample| self.samples[sample]);
            let entries =
                samples.map(|sample| (sample, classifier.decision.classes[sample.class.index()].clone()));
            self.study.corpus.gallery(&title, entries.collect(), classifier)
        });
        galleries.flatten_ok().collect()
    }

    /// A map of the training pictures, and those nearest to each of the worst mistakes.
    pub(super) fn neighbourhood(
        &self,
        classifier: &Classifier,
        test: &Predictions,
    ) -> Result<(Map, Vec<Gallery>)> {
        let (chain, corpus) = (&classifier.members[0].chain, &self.study.corpus);
        let rows = |samples: &[&Sample]| chain.rows(&|leaf| corpus.rows(leaf, samples, &[View::default()]));
        let features: usize = chain.leaves().iter().map(|leaf| leaf.extractor.features()).sum();
        let known = spread(&self.samples, (NEIGHBOURHOOD_VALUES / features).max(NEIGHBOURS));
        let known_rows = rows(&known)?;

        let mistakes = test.mistakes().into_iter().take(MOST_EXPLAINED_MISTAKES).collect_vec();
        let mistaken =
            if mistakes.is_empty() { Array2::zeros((0, 0)) } else { rows(&pick(&test.samples, &mistakes))? };
        let galleries = mistakes.iter().zip(mistaken.rows()).map(|(&at, row)| {
            let (sample, caption) = (test.samples[at], taken_for(classifier, test, at));
            let distances = known_rows.rows().into_iter().map(|other| (&other - &row).pow2().sum());
            let others = distances.zip(&known).filter(|(_, other)| other.path != sample.path);
            let nearest = others.k_smallest_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0));
            let nearest =
                nearest.map(|(_, &other)| (other, classifier.decision.classes[other.class.index()].clone()));
            corpus.gallery(
                &sample.path,
                std::iter::once((sample, caption)).chain(nearest).collect(),
                classifier,
            )
        });
        let galleries = galleries.flatten_ok().collect::<Result<_>>()?;

        let shown = spread(&(0..known.len()).collect_vec(), MOST_MAP_POINTS);
        let places = principal_plane(known_rows.select(ndarray::Axis(0), &shown));
        Ok((
            places.into_iter().zip(shown).map(|((x, y), at)| (x, y, known[at].class.index())).collect(),
            galleries,
        ))
    }
}

fn taken_for(classifier: &Classifier, predictions: &Predictions, position: usize) -> String {
    let (truth, label) = (predictions.samples[position].class.index(), predictions.labels[position].index());
    let classes = &classifier.decision.classes;
    format!(
        "{}, taken for {} ({:.2})",
        classes[truth],
        classes[label],
        predictions.probabilities[[position, label]]
    )
}
