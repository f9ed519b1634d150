//! Labels that may be wrong, by what models that never saw each picture take it for.

use itertools::Itertools;
use ocellus_core::{ClassId, Result, Sample, SuspectLabel, most_probable};
use ocellus_metrics::Advice;

use super::ClassPredictions;
use crate::Assessment;

/// From this score on, a label is worth a warning.
const GRAVE: f64 = 0.9;

impl<R> Assessment<R> {
    /// Ranks the samples of these predictions that `is_new` to their model. The report shows the first only if the
    /// models are right often enough to be believed.
    pub(crate) fn add_suspects(
        &mut self,
        predictions: &[&ClassPredictions],
        is_new: impl Fn(&Sample) -> bool,
    ) -> Result<()> {
        let ClassPredictions { loader, classifier, .. } = predictions[0];
        let name = |class: ClassId| classifier.decision.classes[class.index()].clone();
        let all = predictions.iter().flat_map(|it| it.samples.iter().zip(it.probabilities.rows()));
        let all = all.filter(|(sample, _)| is_new(sample)).collect_vec();
        let suspects = all.iter().filter_map(|&(&sample, row)| {
            let class = Some(most_probable(row)).filter(|&class| class != sample.class)?;
            let score = row[class.index()] / (row[class.index()] + row[sample.class.index()]);
            Some((
                sample,
                SuspectLabel {
                    path: sample.path.clone(),
                    label: name(sample.class),
                    suggested: name(class),
                    score,
                },
            ))
        });
        let suspects = suspects.sorted_by(|a, b| b.1.score.total_cmp(&a.1.score)).collect_vec();
        if 3 * suspects.len() <= all.len() {
            let grave = suspects.iter().filter(|(_, it)| it.score >= GRAVE).count();
            let caption =
                |it: &SuspectLabel| format!("{}, suggested: {} ({:.2})", it.label, it.suggested, it.score);
            let entries = suspects.iter().map(|(sample, it)| (*sample, caption(it))).collect();
            self.figures.galleries.extend(loader.gallery("Labels that look wrong", entries, classifier)?);
            self.advice.extend((grave > 0).then_some(Advice::DoubtfulLabels(grave)));
        }
        self.figures.suspects = suspects.into_iter().map(|(_, it)| it).collect();
        Ok(())
    }
}
