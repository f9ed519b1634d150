//! From `[features.NAME]` to the feature sets that it stands for, one per combination of searched settings.

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_artifact::Rounded;
use ocellus_core::{Component, Error, Params, Prepare, Registry, Result, SettingError, parse_value};
use ocellus_picture::check_preparation;
use ocellus_search::Space;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::set::{Extraction, FeatureSet, Head, Step};

const CONCAT: &str = "concat";
const MOST_VARIANTS: usize = 1000;
const MOST_EXTRACTORS: usize = 64;
const MOST_DEPTH: usize = 8;

/// One value of something that may be searched, with the choices that led to it.
#[derive(Clone)]
pub struct Variant<T> {
    pub value: T,
    pub choices: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FeatureSettings {
    /// An extractor or a `concat` of other feature sets, then any transforms.
    pub steps: Vec<Value>,
    /// The preparation, in place of the one under `[data]`.
    pub prepare: Option<Vec<Prepare>>,
    /// Round the extractor's values to this many bits, from 4 to 8, so that they take less room in the store.
    pub bits: Option<u8>,
}

/// By name, every feature set that a table stands for.
#[derive(Default)]
pub struct FeatureSets(pub IndexMap<String, Vec<Variant<FeatureSet>>>);

impl FeatureSets {
    /// `prepare` is the preparation of a set that has none of its own, and whose extractor has none.
    pub fn new(
        tables: &IndexMap<String, FeatureSettings>,
        prepare: &[Prepare],
        registry: &Registry,
    ) -> Result<Self> {
        let resolver = Resolver { tables, prepare, registry };
        tables.keys().map(|name| Ok((name.clone(), resolver.set(name, 0)?))).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn get(&self, name: &str) -> Result<&[Variant<FeatureSet>]> {
        Error::require_known("feature set", name, self.0.keys()).map(|()| &self.0[name][..])
    }
}

struct Resolver<'a> {
    tables: &'a IndexMap<String, FeatureSettings>,
    prepare: &'a [Prepare],
    registry: &'a Registry,
}

impl Resolver<'_> {
    fn set(&self, name: &str, depth: usize) -> Result<Vec<Variant<FeatureSet>>> {
        let settings = &self.tables[name];
        check_preparation(settings.prepare.as_deref().unwrap_or_default())
            .map_err(|error| error.under("prepare").under(name).under("features"))?;
        Error::require(settings.bits.is_none_or(|bits| Rounded::BITS.contains(&bits)), "bits", "from 4 to 8")
            .map_err(|error| error.under(name).under("features"))?;
        let at_step = |index: usize| {
            // An error in a concatenated set already knows its own place.
            move |error: Error| match error.setting.first() {
                Some(first) if first == "features" => error,
                _ => error.under(index).under("steps").under(name).under("features"),
            }
        };
        let first = settings.steps.first().ok_or_else(|| at_step(0)(SettingError::NoSteps.into()))?;
        let heads = self.head(first, settings, depth).map_err(at_step(0))?;
        let transforms = settings.steps.iter().enumerate().skip(1);
        let transforms = transforms.map(|(index, step)| self.transform(step).map_err(at_step(index)));
        let tails = combine(transforms.try_collect()?).map_err(at_step(0))?;
        within_limit(heads.len() * tails.len()).map_err(at_step(0))?;
        let join = |(head, tail): (&Variant<Head>, &Variant<Vec<Step>>)| Variant {
            value: FeatureSet { head: head.value.clone(), transforms: tail.value.clone() },
            choices: [&head.choices[..], &tail.choices].concat(),
        };
        Ok(heads.iter().cartesian_product(&tails).map(join).collect())
    }

    fn head(&self, step: &Value, table: &FeatureSettings, depth: usize) -> Result<Vec<Variant<Head>>> {
        let (prepare, bits) = (table.prepare.as_deref(), table.bits);
        let (name, given) = name_and_settings(step)?;
        if name == CONCAT {
            prepare.is_none().ok_or(SettingError::PreparedConcat)?;
            Error::require(bits.is_none(), "bits", "set in the sets that are joined")?;
            return self.concat(&parse_value::<Vec<String>>(given.unwrap_or_default())?, depth);
        }
        if self.registry.extractor(name).is_err() && self.registry.transform(name).is_ok() {
            return Err(SettingError::TransformFirst { name: name.into() }.into());
        }
        let kind = self.registry.extractor(name)?;
        let extraction = |Variant { value: step, choices }: Variant<Step>| {
            let own = prepare.map(<[_]>::to_vec).or(kind.preparation(&step.settings)?);
            let prepare = own.unwrap_or(self.prepare.to_vec());
            Ok(Variant {
                value: Head::Extract(Extraction { prepare, step, learns: kind.learns(), bits }),
                choices,
            })
        };
        steps(kind, given)?.into_iter().map(extraction).collect()
    }

    fn concat(&self, names: &[String], depth: usize) -> Result<Vec<Variant<Head>>> {
        let too_much = || SettingError::LargeConcat { extractors: MOST_EXTRACTORS, depth: MOST_DEPTH }.into();
        let mut parts = Vec::new();
        let mut extractors = 0;
        for name in names {
            Error::require_known("feature set", name, self.tables.keys())?;
            let part = if depth < MOST_DEPTH { self.set(name, depth + 1)? } else { return Err(too_much()) };
            extractors += part[0].value.extractions().len();
            parts.push(if extractors <= MOST_EXTRACTORS { part } else { return Err(too_much()) });
        }
        let head = |Variant { value, choices }| Variant { value: Head::Concat(value), choices };
        if parts.is_empty() { Err(too_much()) } else { Ok(combine(parts)?.into_iter().map(head).collect()) }
    }

    fn transform(&self, step: &Value) -> Result<Vec<Variant<Step>>> {
        let (name, given) = name_and_settings(step)?;
        if self.registry.transform(name).is_err() && (name == CONCAT || self.registry.extractor(name).is_ok())
        {
            return Err(SettingError::ExtractorLater { name: name.into() }.into());
        }
        steps(self.registry.transform(name)?, given)
    }
}

fn name_and_settings(step: &Value) -> Result<(&str, Option<&Value>)> {
    let table = step.as_object().and_then(|table| table.iter().exactly_one().ok());
    let named = table.map(|(name, settings)| (name.as_str(), Some(settings)));
    named.or(step.as_str().map(|name| (name, None))).ok_or_else(|| SettingError::BadStep.into())
}

fn steps(component: &dyn Component, given: Option<&Value>) -> Result<Vec<Variant<Step>>> {
    let name = component.name();
    let attempt = || {
        let written = match (given, component.main_setting()) {
            (None, _) => Params::default(),
            (Some(bare), Some(main)) if !bare.is_object() => Params::default().with(main, bare.clone()),
            (Some(table), _) => parse_value(table)?,
        };
        let grid = Space::parse(&written, &component.schema())?.grid()?;
        within_limit(grid.len())?;
        let variant = |settings: Params| {
            component.check(&settings)?;
            let searched = settings.0.iter().filter(|(key, value)| written.0[*key] != **value);
            let choices = searched.map(|(key, value)| format!("{name}.{key} = {value}")).collect();
            let (version, inputs) = (component.version(), component.inputs(&settings)?);
            Ok(Variant { value: Step { name: name.to_owned(), settings, version, inputs }, choices })
        };
        grid.into_iter().map(variant).collect::<Result<_>>()
    };
    attempt().map_err(|error| error.under(name))
}

/// Every way to take one variant from each list.
fn combine<T: Clone>(lists: Vec<Vec<Variant<T>>>) -> Result<Vec<Variant<Vec<T>>>> {
    within_limit(lists.iter().map(Vec::len).fold(1, usize::saturating_mul))?;
    let join = |taken: Vec<Variant<T>>| Variant {
        choices: taken.iter().flat_map(|variant| variant.choices.clone()).collect(),
        value: taken.into_iter().map(|variant| variant.value).collect(),
    };
    Ok(lists.into_iter().multi_cartesian_product().map(join).collect())
}

fn within_limit(variants: usize) -> Result<()> {
    (variants <= MOST_VARIANTS)
        .ok_or_else(|| SettingError::TooManyFeatureSets { count: variants, most: MOST_VARIANTS }.into())
}
