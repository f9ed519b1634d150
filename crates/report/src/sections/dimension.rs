//! The settings in which a search's candidates differ.

use itertools::Itertools;
use ocellus_core::results::CandidateScore;
use serde_json::Value;

use crate::draw::Axis;
use crate::text::setting;

pub struct Dimension {
    pub name: String,
    /// The distinct values: numbers in ascending order, anything else in order of appearance.
    pub levels: Vec<Value>,
    /// For each candidate, the position of its value among the levels.
    pub level_of: Vec<usize>,
}

impl Dimension {
    pub fn all(candidates: &[CandidateScore]) -> Vec<Self> {
        let features = candidates.iter().map(|candidate| Value::from(candidate.features.as_str()));
        let keys = candidates.iter().flat_map(|candidate| candidate.params.0.keys()).unique();
        let parameters = keys.map(|key| {
            let value =
                |candidate: &CandidateScore| candidate.params.0.get(key).cloned().unwrap_or("default".into());
            Self::new(key, candidates.iter().map(value).collect())
        });
        let all = [Self::new("features", features.collect())].into_iter().chain(parameters);
        all.filter(|dimension| dimension.levels.len() > 1).collect()
    }

    fn new(name: &str, values: Vec<Value>) -> Self {
        let mut levels = values.iter().unique().collect_vec();
        levels.sort_by(|a, b| sort_key(a).total_cmp(&sort_key(b)));
        let positions: std::collections::HashMap<_, _> = levels.iter().copied().zip(0..).collect();
        let level_of = values.iter().map(|value| positions[value]).collect();
        Self { name: name.to_owned(), levels: levels.into_iter().cloned().collect(), level_of }
    }

    pub fn is_numeric(&self) -> bool {
        self.levels.iter().all(Value::is_number)
    }

    /// Whether it counts something, such as rounds.
    pub fn is_whole(&self) -> bool {
        self.levels.iter().all(|level| level.as_f64().is_some_and(|value| value.fract() == 0.0))
    }

    pub fn labels(&self) -> Vec<String> {
        self.levels.iter().map(setting).collect()
    }

    pub fn label_of(&self, candidate: usize) -> String {
        setting(&self.levels[self.level_of[candidate]])
    }

    /// A horizontal axis, and each candidate's place on it.
    pub fn axis(&self) -> (Axis, Vec<f64>) {
        if !self.is_numeric() {
            return (self.named_axis(), self.level_of.iter().map(|&level| level as f64).collect());
        }
        let axis = Axis::fitting(&self.name, self.levels.iter().map(sort_key));
        let places = self.level_of.iter().map(|&level| sort_key(&self.levels[level])).collect();
        (if self.is_whole() { axis.whole() } else { axis }, places)
    }

    /// A horizontal axis with the levels evenly spaced, which is logarithmic where they are.
    pub fn named_axis(&self) -> Axis {
        let labels = self.labels();
        let longest = labels.iter().map(|label| label.chars().count()).fold(1, usize::max);
        Axis::named(&self.name, &labels, (50 / (longest + 1)).max(2))
    }
}

fn sort_key(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::INFINITY)
}
