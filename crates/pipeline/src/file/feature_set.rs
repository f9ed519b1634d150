//! From `[features.NAME]` to the feature sets that it stands for, one per combination of searched settings.

use itertools::Itertools;
use ocellus_core::{Component, Digest, Error, Params, Prepare, Registry, Result, nearest, parse_value};
use ocellus_search::Space;
use serde::Serialize;
use serde_json::Value;

use super::PipelineFile;

const CONCAT: &str = "concat";
const MOST_VARIANTS: usize = 1000;
const MOST_EXTRACTORS: usize = 64;
const MOST_DEPTH: usize = 8;

/// A feature set with every setting fixed. Its JSON form identifies it in the store.
#[derive(Clone, Serialize)]
pub struct FeatureSet {
    pub head: Head,
    pub transforms: Vec<Step>,
}

#[derive(Clone, Serialize)]
pub enum Head {
    Extract(Extraction),
    Concat(Vec<FeatureSet>),
}

#[derive(Clone, Serialize)]
pub struct Extraction {
    pub prepare: Vec<Prepare>,
    pub step: Step,
    pub learns: bool,
}

#[derive(Clone, Serialize)]
pub struct Step {
    pub name: String,
    pub settings: Params,
    version: u32,
    inputs: Option<Digest>,
}

/// One value of something that may be searched, with the choices that led to it.
#[derive(Clone)]
pub struct Variant<T> {
    pub value: T,
    pub choices: Vec<String>,
}

impl FeatureSet {
    pub fn extractions(&self) -> Vec<&Extraction> {
        match &self.head {
            Head::Extract(extraction) => vec![extraction],
            Head::Concat(parts) => parts.iter().flat_map(Self::extractions).collect(),
        }
    }
}

/// Every feature set that the table `name` stands for.
pub fn variants(name: &str, file: &PipelineFile, registry: &Registry) -> Result<Vec<Variant<FeatureSet>>> {
    Resolver { file, registry }.set(name, 0)
}

struct Resolver<'a> {
    file: &'a PipelineFile,
    registry: &'a Registry,
}

impl Resolver<'_> {
    fn set(&self, name: &str, depth: usize) -> Result<Vec<Variant<FeatureSet>>> {
        let settings = &self.file.features[name];
        let at_step = |index: usize| {
            // An error in a concatenated set already knows its own place.
            move |error: Error| match error.setting.first() {
                Some(first) if first == "features" => error,
                _ => error.under(index).under("steps").under(name).under("features"),
            }
        };
        let first = settings.steps.first().ok_or_else(|| {
            at_step(0)(Error::new("there are no steps").remedy("start with an extractor, such as \"pixels\""))
        })?;
        let heads = self.head(first, settings.prepare.as_deref(), depth).map_err(at_step(0))?;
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

    fn head(&self, step: &Value, prepare: Option<&[Prepare]>, depth: usize) -> Result<Vec<Variant<Head>>> {
        let (name, given) = name_and_settings(step)?;
        if name == CONCAT {
            if prepare.is_some() {
                return Err(
                    Error::new("a `concat` has no `prepare`").remedy("give it to the sets that it joins")
                );
            }
            return self.concat(&parse_value::<Vec<String>>(given.unwrap_or_default())?, depth);
        }
        if self.registry.extractor(name).is_err() && self.registry.transform(name).is_ok() {
            let cause = format!("`{name}` works on features, so it cannot come first");
            return Err(Error::new(cause).remedy("start with an extractor, such as \"pixels\""));
        }
        let kind = self.registry.extractor(name)?;
        let extraction = |Variant { value: step, choices }: Variant<Step>| {
            let of_data = || self.file.data.as_ref().map(|data| data.prepare.clone()).unwrap_or_default();
            let prepare =
                prepare.map(<[_]>::to_vec).or(kind.preparation(&step.settings)?).unwrap_or_else(of_data);
            Ok(Variant { value: Head::Extract(Extraction { prepare, step, learns: kind.learns() }), choices })
        };
        steps(kind, given)?.into_iter().map(extraction).collect()
    }

    fn concat(&self, names: &[String], depth: usize) -> Result<Vec<Variant<Head>>> {
        let too_much = || {
            Error::new(format!(
                "a `concat` joins from 1 to {MOST_EXTRACTORS} extractors, up to {MOST_DEPTH} deep"
            ))
            .remedy("check that no feature set holds itself")
        };
        let mut parts = Vec::new();
        let mut extractors = 0;
        for name in names {
            self.file.check_feature_name(name)?;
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
            return Err(Error::new(format!("`{name}` works on pictures, so it can only come first")).remedy(
                "give it a feature set of its own, and join the two with { concat = [\"a\", \"b\"] }",
            ));
        }
        steps(self.registry.transform(name)?, given)
    }
}

impl PipelineFile {
    pub(super) fn check_feature_name(&self, name: &str) -> Result<()> {
        if self.features.contains_key(name) {
            return Ok(());
        }
        let remedy = nearest(name, self.features.keys().map(String::as_str));
        Err(Error::new(format!("there is no feature set `{name}`"))
            .remedy(remedy.unwrap_or_else(|| format!("add a table [features.{name}] with its `steps`"))))
    }
}

fn name_and_settings(step: &Value) -> Result<(&str, Option<&Value>)> {
    let table = step.as_object().and_then(|table| table.iter().exactly_one().ok());
    let named = table.map(|(name, settings)| (name.as_str(), Some(settings)));
    named.or(step.as_str().map(|name| (name, None))).ok_or_else(|| {
        Error::new("a step is a name, or a table with one name")
            .remedy("write \"hog\" or { hog = { cell = 8 } }")
    })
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
    if variants <= MOST_VARIANTS {
        return Ok(());
    }
    Err(Error::new(format!(
        "the feature settings have {variants} combinations, and the limit is {MOST_VARIANTS}"
    ))
    .remedy("search fewer values"))
}
