//! Samples as the thumbnails that a report shows.

use itertools::Itertools;
use ocellus_classifier::Classifier;
use ocellus_core::{ClassId, Dataset, Gallery, Prepare, Result, Sample, Thumbnail};

use ocellus_picture::with_range;

use crate::Loader;
use crate::samples::spread;

const THUMBNAIL_SIDE: usize = 96;
const MOST_THUMBNAILS: usize = 24;
const MOST_CLASS_SAMPLES: usize = 12;

impl Loader<'_> {
    /// A few pictures of each class.
    pub fn class_galleries(&self, dataset: &Dataset, steps: &[Prepare]) -> Result<Vec<Gallery>> {
        let samples = if dataset.train.is_empty() { &dataset.test } else { &dataset.train };
        let by_class =
            samples.iter().into_group_map_by(|sample| sample.class).into_iter().sorted_by_key(|c| c.0);
        let classes =
            by_class.map(|(class, all)| (class, all.len(), spread(&all, MOST_CLASS_SAMPLES))).collect_vec();
        let shown = classes.iter().flat_map(|(_, _, shown)| shown).map(|&sample| (sample, String::new()));
        let mut thumbnails = self.thumbnails(shown.collect(), &with_range(steps, dataset.range))?.into_iter();
        let gallery = |(class, total, shown): (ClassId, usize, Vec<_>)| Gallery {
            title: dataset.classes[class.index()].clone(),
            total,
            thumbnails: thumbnails.by_ref().take(shown.len()).collect(),
        };
        Ok(classes.into_iter().map(gallery).collect())
    }

    pub(crate) fn gallery(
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
            picture: ocellus_picture::thumbnail(picture, THUMBNAIL_SIDE),
        };
        Ok(entries.into_iter().zip(&pictures).map(thumbnail).collect())
    }
}
