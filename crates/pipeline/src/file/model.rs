//! From `[models.NAME]` to its candidates.

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_classifier::View;
use ocellus_core::{Digest, Error, Family, Params, Registry, Result, parse_value};
use ocellus_data::Augmentation;
use ocellus_search::{Axis, MOST_CANDIDATES, Space};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::settings::{ClassWeight, ModelSettings};
use super::{FeatureSet, PipelineFile, Variant};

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
    pub set: FeatureSet,
    pub training_views: Vec<View>,
    pub prediction_views: Vec<View>,
}

pub struct Candidate {
    pub design: usize,
    pub params: Params,
}

impl ModelPlan {
    pub fn new(
        settings: &ModelSettings,
        file: &PipelineFile,
        sets: &IndexMap<String, Vec<Variant<FeatureSet>>>,
        registry: &Registry,
    ) -> Result<Self> {
        let family = registry.family(&settings.family).map_err(|error| error.under("family"))?;
        check_counts(settings)?;
        let features: Vec<String> =
            one_or_many(&settings.features, |name: &String| file.check_feature_name(name))
                .map_err(|error| error.under("features"))?;
        let designs = designs(settings, &features, sets, file.seed)?;
        let candidates = candidates(settings, family, designs.len(), file.seed)?;
        let calibrate = settings.calibrate || family.needs_calibration();
        let needs_folds =
            candidates.len() > 1 || calibrate || settings.threshold.is_some() || settings.learning_curve;
        let inputs: Vec<_> = candidates.iter().map(|c| family.inputs(&c.params)).try_collect()?;
        let inputs = inputs.into_iter().unique().collect_vec();
        Ok(Self {
            settings: settings.clone(),
            features,
            designs,
            candidates,
            folds: settings.folds.or(needs_folds.then_some(DEFAULT_FOLDS)),
            calibrate,
            learner: Digest::of_value(&(
                family.name(),
                family.version(),
                inputs,
                &settings.class_weight,
                file.seed,
            )),
        })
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
        Error::require(
            count.is_none_or(|n| (least..=most).contains(&n)),
            key,
            &format!("from {least} to {most}"),
        )
    };
    within("folds", settings.folds, 2, 1000)?;
    within("nested", settings.nested, 2, 1000)?;
    within("repeats", Some(settings.repeats), 1, 100)?;
    within("average", Some(settings.average), 1, 100)?;
    within("draws", settings.draws, 1, MOST_CANDIDATES)?;
    Error::require(settings.tolerance >= 0.0, "tolerance", "0 or more")?;
    within("search_samples", settings.search_samples, 10, 1 << 30)?;
    within("feature_samples", settings.feature_samples, 10, 1 << 30)?;
    Error::require(
        settings.average_views == 0 || settings.augment.is_some(),
        "average_views",
        "used with `augment`",
    )?;
    if let Some(ClassWeight::Table(weights)) = &settings.class_weight {
        Error::require(
            weights.values().all(|weight| (1e-6..=1e6).contains(weight)),
            "class_weight",
            "from 1e-6 to 1e6",
        )?;
    }
    settings.threshold.map_or(Ok(()), ocellus_search::Goal::check)
}

fn designs(
    settings: &ModelSettings,
    features: &[String],
    sets: &IndexMap<String, Vec<Variant<FeatureSet>>>,
    seed: u64,
) -> Result<Vec<Design>> {
    let augmentations = match &settings.augment {
        Some(written) => one_or_many(written, Augmentation::check).map_err(|error| error.under("augment"))?,
        None => vec![Augmentation::default()],
    };
    let variants = features.iter().flat_map(|name| sets[name].iter().map(move |variant| (name, variant)));
    let design = |((name, variant), (index, augmentation)): ((&String, &Variant<FeatureSet>), (usize, _))| {
        let augment = (augmentations.len() > 1).then(|| format!("augment {}", index + 1));
        Design {
            label: std::iter::once(name).chain(&variant.choices).chain(&augment).join(", "),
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
    if candidates <= MOST_CANDIDATES {
        return Ok(());
    }
    Err(Error::new(format!("the search has more than {MOST_CANDIDATES} candidates, which is the limit"))
        .remedy("search fewer values, or set `draws` to try a random part of them"))
}

fn one_or_many<T: DeserializeOwned>(written: &Value, check: impl Fn(&T) -> Result<()>) -> Result<Vec<T>> {
    let one = |value: &Value| parse_value(value).and_then(|item| check(&item).map(|()| item));
    match written {
        Value::Array(values) if values.is_empty() => Err(Error::new("the list is empty")),
        Value::Array(values) => values
            .iter()
            .enumerate()
            .map(|(index, value)| one(value).map_err(|error| error.under(index)))
            .collect(),
        value => Ok(vec![one(value)?]),
    }
}
