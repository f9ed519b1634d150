//! Which advice a model's numbers call for.

use itertools::Itertools;
use ocellus_core::results::{BoxCounts, DetectionMetrics, Metrics, ModelResults};

use crate::advice::Advice;

/// What can be said from the results alone, the gravest first. `out_of_fold` are the figures of the
/// cross-validation's own predictions.
pub fn on_results(model: &ModelResults, out_of_fold: Option<&Metrics>) -> Vec<Advice> {
    let test = model.test_unseen.as_ref().or(model.test.as_ref());
    let advice = [
        test.and_then(no_better_than_guessing),
        test.zip(out_of_fold).and_then(|(test, training)| test_differs(test, training)),
        test.and_then(uneven_classes),
        test.and_then(neglected_class),
        test.and_then(few_test_pictures),
        more_data(&model.learning_curve).filter(|_| test.and_then(no_better_than_guessing).is_none()),
    ];
    advice.into_iter().flatten().chain(winner_on_edge(model)).collect()
}

/// What to label next.
pub fn on_boxes(metrics: &DetectionMetrics) -> Vec<Advice> {
    /// Fewer objects say too little.
    const LEAST_OBJECTS: usize = 10;
    const GOOD_RECALL: f64 = 0.85;
    let recall =
        |found: usize, objects: usize| (objects >= LEAST_OBJECTS).then(|| found as f64 / objects as f64);
    let labels = metrics
        .by_label
        .iter()
        .filter_map(|(label, it)| Some((label, it.counts, recall(it.counts.found, it.counts.objects)?)));
    let weakest = labels.filter(|it| it.2 < GOOD_RECALL).min_by(|a, b| a.2.total_cmp(&b.2));
    let weak = weakest.map(|(label, BoxCounts { found, objects, .. }, _)| {
        let others = metrics
            .confusion
            .get(label)
            .into_iter()
            .flatten()
            .filter(|(other, _)| !other.is_empty() && *other != label);
        let taken_for =
            others.max_by_key(|(_, count)| **count).filter(|(_, count)| 3 * **count >= objects - found);
        Advice::WeakLabel {
            label: label.clone(),
            found,
            objects,
            taken_for: taken_for.map(|(other, _)| other.clone()),
        }
    });
    let BoxCounts { found, objects, .. } = metrics.by_size.get("small").copied().unwrap_or_default();
    let recalls = recall(found, objects).zip(recall(metrics.found - found, metrics.objects - objects));
    let small = recalls.filter(|(small, others)| others - small > 0.2);
    weak.into_iter()
        .chain(small.map(|(small, others)| Advice::SmallObjectsMissed { small, others }))
        .collect()
}

/// Whether a quantity that should fall steadily oscillates or is still falling.
pub fn on_descent(values: &[f64]) -> Vec<Advice> {
    let last_tenth = values.len() * 9 / 10;
    let Some((before, last)) = values.get(last_tenth).zip(values.last()) else { return Vec::new() };
    let rises = values.iter().tuple_windows().positions(|(a, b)| b - a > 1e-3 * a.abs()).collect_vec();
    let last_swing = rises.last().filter(|_| rises.len() * 20 > values.len());
    if last_swing.is_some_and(|&step| step >= last_tenth) {
        return vec![Advice::CostOscillates];
    }
    let percent = 100.0 * (before - last) / before.abs();
    let settled = last_swing.map(|step| Advice::CostSettles { step: step + 1 });
    settled.into_iter().chain((percent > 0.5).then_some(Advice::CostStillFalls { percent })).collect()
}

fn no_better_than_guessing(test: &Metrics) -> Option<Advice> {
    let present = test.per_class.values().filter(|class| class.samples > 0).count();
    let beats_chance = test.intervals["balanced_accuracy"][0] > 1.0 / present as f64;
    (present > 1 && !beats_chance && test.intervals["accuracy"][0] <= test.baseline_accuracy)
        .then_some(Advice::NoBetterThanGuessing { baseline: test.baseline_accuracy })
}

/// Compares balanced accuracies, which a mere change in the classes' shares does not move.
fn test_differs(test: &Metrics, training: &Metrics) -> Option<Advice> {
    let gap = training.intervals["balanced_accuracy"][0] - test.intervals["balanced_accuracy"][1];
    (gap > 0.01)
        .then_some(Advice::TestDiffers { training: training.balanced_accuracy, test: test.balanced_accuracy })
}

fn neglected_class(test: &Metrics) -> Option<Advice> {
    let counted = test
        .per_class
        .iter()
        .filter(|(_, class)| class.samples >= 10 || class.samples >= 3 && class.recall < 0.5);
    let (name, worst) = counted.min_by(|a, b| a.1.recall.total_cmp(&b.1.recall))?;
    (worst.recall < test.accuracy - 0.2)
        .then(|| Advice::NeglectedClass { class: name.clone(), recall: worst.recall })
}

fn uneven_classes(test: &Metrics) -> Option<Advice> {
    let [most, fewest] = test.imbalance()?;
    Some(Advice::UnevenClasses { most, fewest, baseline: test.baseline_accuracy })
}

fn few_test_pictures(test: &Metrics) -> Option<Advice> {
    let ([low, high], pictures) = (test.intervals[test.headline().0], test.samples);
    (high - low > 0.15).then_some(Advice::FewTestPictures {
        pictures,
        groups: test.groups.unwrap_or(pictures),
        low,
        high,
    })
}

fn more_data(learning_curve: &[(usize, f64)]) -> Option<Advice> {
    let [.., (fewer, before), (all, now)] = *learning_curve else { return None };
    Some(if now - before >= 0.005 {
        Advice::MorePicturesHelp { fewer, all, before, now }
    } else {
        Advice::EnoughPictures { fewer, all }
    })
}

/// A winner at the end of a range, where the rest of the range does clearly worse, hints at a better one beyond it.
fn winner_on_edge(model: &ModelResults) -> impl Iterator<Item = Advice> {
    const CLEAR_LEAD: f64 = 0.005;
    model.best.params.0.iter().filter_map(|(name, value)| {
        let winner = value.as_f64()?;
        let tried = || model.candidates.iter().filter_map(|c| Some((c.params.0.get(name)?.as_f64()?, c)));
        let values = tried().map(|(value, _)| value).sorted_by(f64::total_cmp).dedup().collect_vec();
        let is_close = |other: Option<f64>| {
            other.zip(model.best.cv_score).is_none_or(|(other, best)| best - other < CLEAR_LEAD)
        };
        let matched = tried().any(|(value, other)| value != winner && is_close(other.cv_score));
        let is_highest = match values[..] {
            [lowest, _, .., _] if lowest == winner && winner != 0.0 => false,
            [_, _, .., highest] if highest == winner => true,
            _ => return None,
        };
        (!matched).then(|| Advice::WinnerOnEdge { parameter: name.clone(), is_highest })
    })
}

#[cfg(test)]
mod tests {
    use ocellus_core::params;
    use ocellus_core::results::CandidateScore;

    use super::*;

    #[test]
    fn a_curve_is_called_oscillating_or_unconverged_only_when_it_is() {
        let verdict =
            |cost: fn(f64) -> f64| on_descent(&(0..200).map(|step| cost(step.into())).collect_vec());
        assert!(verdict(|step| 2.0 + step.sin())[0].to_string().contains("oscillates to the end"));
        assert!(verdict(|step| 2.0 + (step.min(50.0) * 3.0).sin())[0].to_string().contains("until step 49"));
        assert!(verdict(|step| 300.0 - step)[0].to_string().contains("not converged"));
        assert!(verdict(|step| 1.0 + (-step).exp()).is_empty());
        assert!(on_descent(&[]).is_empty());
    }

    #[test]
    fn only_a_winner_at_the_end_of_a_range_is_warned_of() {
        let warnings = |scores: [f64; 3], winner: usize| {
            let candidate = |(c, score)| CandidateScore {
                params: params! { "c": c, "fixed": 1 },
                cv_score: Some(score),
                ..Default::default()
            };
            let candidates = (1..).zip(scores).map(candidate).collect_vec();
            on_results(
                &ModelResults { best: candidates[winner].clone(), candidates, ..Default::default() },
                None,
            )
        };
        assert!(warnings([0.1, 0.2, 0.3], 2)[0].to_string().contains("the highest c tried"));
        assert!(warnings([0.1, 0.3, 0.2], 1).is_empty());
        assert!(warnings([0.3, 0.3, 0.2], 0).is_empty());
    }
}
