//! The intervals against a known truth, in simulated tests with related pictures.

use ndarray::Array2;
use ocellus_core::{ClassId, Metrics, generator};
use rand::RngExt;

use crate::Outcomes;

const RUNS: u64 = 1000;

/// So many groups of 1 to `most` pictures, of which about one in `rarity` is positive.
#[derive(Clone, Copy, Debug)]
struct Design {
    groups: u32,
    most: u32,
    rarity: u32,
    /// The share of a score's variance that a group has in common.
    shared: f64,
    /// How far the classes lie apart, in standard deviations.
    gap: f64,
}

fn simulated(Design { groups, most, rarity, shared, gap }: Design, seed: u64) -> Metrics {
    let (mut sizes, mut random) = (generator(seed, "sizes", 0), generator(seed, "scores", 0));
    let mut normal = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
    let (mut truth, mut members, mut scores) = (Vec::new(), Vec::new(), Vec::new());
    for group in 0..groups {
        let (class, common) =
            (if group < 2 { group } else { sizes.random_ratio(1, rarity).into() }, shared.sqrt() * normal());
        for _ in 0..sizes.random_range(1..=most) {
            truth.push(ClassId(class));
            members.push(group);
            scores.push(gap * (f64::from(class) - 0.5) + common + (1.0 - shared).sqrt() * normal());
        }
    }
    let labels: Vec<_> = scores.iter().map(|&score| ClassId((score > 0.0).into())).collect();
    let table = Array2::from_shape_fn((scores.len(), 2), |(at, class)| {
        1.0 / (1.0 + (scores[at] * [1.0, -1.0][class]).exp())
    });
    let outcomes = Outcomes {
        truth: &truth,
        labels: &labels,
        groups: &members,
        probabilities: table.view(),
        positive: Some(ClassId(1)),
    };
    outcomes.metrics(&["no", "yes"].map(String::from))
}

#[test]
fn intervals_cover_the_truth_in_93_to_98_percent_of_runs() {
    let designs = [
        Design { groups: 20, most: 30, rarity: 2, shared: 0.9, gap: 0.0 },
        Design { groups: 40, most: 20, rarity: 2, shared: 0.7, gap: 1.5 },
        Design { groups: 60, most: 10, rarity: 4, shared: 0.5, gap: 2.0 },
        Design { groups: 100, most: 6, rarity: 2, shared: 0.9, gap: 2.5 },
        Design { groups: 200, most: 1, rarity: 5, shared: 0.0, gap: 2.0 },
    ];
    let figures = |it: &Metrics| {
        [
            ("accuracy", it.accuracy),
            ("balanced_accuracy", it.balanced_accuracy),
            ("f1", it.f1),
            ("roc_auc", it.roc_auc.unwrap()),
        ]
    };
    let coverage = designs.map(|design| {
        let truth = figures(&simulated(Design { groups: 400_000, most: 1, ..design }, RUNS));
        let runs: Vec<_> = (0..RUNS).map(|seed| simulated(design, seed)).collect();
        truth.map(|(name, truth)| {
            runs.iter()
                .filter(|run| (run.intervals[name][0]..=run.intervals[name][1]).contains(&truth))
                .count() as f64
                / RUNS as f64
        })
    });
    println!("{coverage:?}");
    assert!(coverage.as_flattened().iter().all(|share| (0.93..=0.98).contains(share)), "{coverage:?}");
}
