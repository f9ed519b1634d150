//! From `[models.NAME]` to its candidates.

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_classifier::View;
use ocellus_core::{Digest, Error, Family, Params, Registry, Result, SettingError};
use ocellus_metrics::Goal;
use ocellus_picture::Augmentation;
use ocellus_search::{Axis, MOST_CANDIDATES, Space};
use serde::Serialize;
use serde_json::Value;

use super::settings::{ClassWeight, ModelSettings};
use crate::features::{FeatureSet, FeatureSets, Variant};
use crate::one_or_many::OneOrMany;

const DEFAULT_FOLDS: usize = 5;

/// A model's table, checked and expanded.
pub struct ModelPlan {
    pub settings: ModelSettings,
    /// The names of the feature sets that it uses.
    pub features: Vec<String>,
    pub designs: Vec<Design>,
    pub candidates: Vec<Candidate>,
    /// Absent if the model is fitted once.
    pub folds: Option<usize>,
    pub calibrate: bool,
    /// The hash of what shapes a fit besides its parameters and rows.
    pub learner: Digest,
}

/// How pictures become rows: a feature set, and the views to learn from and to predict with.
#[derive(Serialize)]
pub struct Design {
    #[serde(skip)]
    pub label: String,
    /// The name of the feature set.
    #[serde(skip)]
    pub features: String,
    pub set: FeatureSet,
    pub training_views: Vec<View>,
    pub prediction_views: Vec<View>,
}

pub struct Candidate {
    pub design: usize,
    pub params: Params,
}

impl ModelPlan {
    pub fn new(settings: &ModelSettings, sets: &FeatureSets, registry: &Registry, seed: u64) -> Result<Self> {
        let family = registry.family(&settings.family).map_err(|error| error.under("family"))?;
        check_counts(settings)?;
        let features = settings.features.checked(|name| sets.get(name).map(drop));
        let features = features.map_err(|error| error.under("features"))?.to_vec();
        let designs = designs(settings, &features, sets, seed)?;
        let candidates = candidates(settings, family, designs.len(), seed)?;
        let calibrate = settings.calibrate || family.needs_calibration();
        let needs_folds =
            candidates.len() > 1 || calibrate || settings.threshold.is_some() || settings.learning_curve;
        let inputs: Vec<_> = candidates.iter().map(|c| family.inputs(&c.params)).try_collect()?;
        let inputs = inputs.into_iter().unique().collect_vec();
        let folds = settings.folds.or(needs_folds.then_some(DEFAULT_FOLDS));
        let learner =
            Digest::of_value(&(family.name(), family.version(), inputs, &settings.class_weight, seed));
        Ok(Self { settings: settings.clone(), features, designs, candidates, folds, calibrate, learner })
    }

    pub fn params_of(&self, candidates: &[usize]) -> Vec<Params> {
        candidates.iter().map(|&candidate| self.candidates[candidate].params.clone()).collect()
    }

    /// The given candidates by the design that they use, in order of first appearance.
    pub fn by_design(&self, candidates: impl IntoIterator<Item = usize>) -> IndexMap<usize, Vec<usize>> {
        let mut groups = IndexMap::<usize, Vec<usize>>::new();
        candidates
            .into_iter()
            .for_each(|index| groups.entry(self.candidates[index].design).or_default().push(index));
        groups
    }
}

fn check_counts(settings: &ModelSettings) -> Result<()> {
    let within = |key, count: Option<usize>, least: usize, most: usize| {
        let holds = count.is_none_or(|n| (least..=most).contains(&n));
        Error::require(holds, key, &format!("from {least} to {most}"))
    };
    within("folds", settings.folds, 2, 1000)?;
    within("nested", settings.nested, 2, 1000)?;
    within("repeats", Some(settings.repeats), 1, 100)?;
    within("average", Some(settings.average), 1, 100)?;
    within("draws", settings.draws, 1, MOST_CANDIDATES)?;
    Error::require(settings.tolerance >= 0.0, "tolerance", "0 or more")?;
    within("search_samples", settings.search_samples, 10, 1 << 30)?;
    within("feature_samples", settings.feature_samples, 10, 1 << 30)?;
    let has_views = settings.average_views == 0 || settings.augment.is_some();
    Error::require(has_views, "average_views", "used with `augment`")?;
    if let Some(ClassWeight::Table(weights)) = &settings.class_weight {
        let are_sound = weights.values().all(|weight| (1e-6..=1e6).contains(weight));
        Error::require(are_sound, "class_weight", "from 1e-6 to 1e6")?;
    }
    settings.threshold.map_or(Ok(()), Goal::check)
}

fn designs(
    settings: &ModelSettings,
    features: &[String],
    sets: &FeatureSets,
    seed: u64,
) -> Result<Vec<Design>> {
    let plain = OneOrMany::One(Augmentation::default());
    let augmentations = settings.augment.as_ref().unwrap_or(&plain).checked(Augmentation::check);
    let augmentations = augmentations.map_err(|error| error.under("augment"))?;
    let variants = features.iter().flat_map(|name| sets.0[name].iter().map(move |variant| (name, variant)));
    let design = |((name, variant), (index, augmentation)): ((&String, &Variant<FeatureSet>), (usize, _))| {
        let augment = (augmentations.len() > 1).then(|| format!("augment {}", index + 1));
        Design {
            label: std::iter::once(name).chain(&variant.choices).chain(&augment).join(", "),
            features: name.clone(),
            set: variant.value.clone(),
            training_views: View::for_training(augmentation, seed),
            prediction_views: View::for_prediction(augmentation, settings.average_views),
        }
    };
    let designs = variants.cartesian_product(augmentations.iter().enumerate());
    let designs = designs.take(MOST_CANDIDATES + 1).map(design).collect_vec();
    check_total(designs.len()).map(|()| designs)
}

fn candidates(
    settings: &ModelSettings,
    family: &dyn Family,
    designs: usize,
    seed: u64,
) -> Result<Vec<Candidate>> {
    let space = Space::parse(&settings.params, &family.schema()).map_err(|error| error.under("params"))?;
    let listed = settings.candidates.len().max(1);
    let picks: Vec<(usize, usize, Params)> = if let Some(draws) = settings.draws {
        let axis =
            |name: &str, count: usize| (name.to_owned(), Axis::Values((0..count).map(Value::from).collect()));
        let outer = Space(vec![axis("the design", designs), axis("the listed candidate", listed)]);
        let pick = |index| {
            let chosen =
                outer.draw(seed, index).0.into_values().map(|value| value.as_u64().unwrap_or(0) as usize);
            let (design, entry) = chosen.collect_tuple().expect("two axes");
            (design, entry, space.draw(seed, index))
        };
        (0..draws).map(pick).collect()
    } else {
        let grid = space.grid().map_err(|error| error.under("params"))?;
        check_total(designs * listed * grid.len())?;
        itertools::iproduct!(0..designs, 0..listed, grid).collect()
    };
    let candidate = |(design, entry, mut params): (usize, usize, Params)| {
        let own = settings.candidates.get(entry).cloned().unwrap_or_default();
        params.0.extend(own.0.clone());
        family.check(&params).map_err(|error| match error.setting.first() {
            Some(key) if own.0.contains_key(key) => error.under(entry).under("candidates"),
            _ => error.under("params"),
        })?;
        Ok(Candidate { design, params })
    };
    picks.into_iter().map(candidate).collect()
}

fn check_total(candidates: usize) -> Result<()> {
    (candidates <= MOST_CANDIDATES)
        .ok_or_else(|| SettingError::TooManyCandidates { count: candidates, most: MOST_CANDIDATES }.into())
}
