//! What a search ranges over, and the candidates that it proposes.

use itertools::Itertools;
use ocellus_core::{Generator, Params, Result, SettingError, generator, parse_value};
use rand::RngExt;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::Value;

pub const MOST_CANDIDATES: usize = 100_000;

/// Named axes, in the file's order.
#[derive(Clone, Debug, Default)]
pub struct Space(pub Vec<(String, Axis)>);

/// The values that one setting may take.
#[derive(Clone, Debug)]
pub enum Axis {
    Values(Vec<Value>),
    Uniform(f64, f64),
    LogUniform(f64, f64),
}

/// A range as a pipeline file writes it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Range {
    /// `[a, b, n]`: n values from 10^a to 10^b, evenly spaced in the exponent.
    Logspace(f64, f64, usize),
    /// `[a, b, n]`: n evenly spaced values from a to b.
    Linspace(f64, f64, usize),
    /// `[a, b]`: the whole numbers from a to b, both included.
    Integers(i64, i64),
    /// `[a, b]`: any number from a to b; needs `draws`.
    Uniform(f64, f64),
    /// `[a, b]`: any number from 10^a to 10^b, uniform in the exponent; needs `draws`.
    Loguniform(f64, f64),
}

impl Space {
    /// One value is fixed, and a list or a range is searched. Where `schema` says that a setting is
    /// itself a list, it takes a list of lists to search it; a table of settings is one value.
    pub fn parse(settings: &Params, schema: &Schema) -> Result<Self> {
        let axes = settings.0.iter().map(|(key, value)| {
            let kind = schema.pointer(&format!("/properties/{key}/type"));
            let is_list = kind.is_some_and(|kind| kind.to_string().contains("array"));
            let definition = schema.pointer(&format!("/properties/{key}/$ref")).and_then(Value::as_str);
            let fields = definition.and_then(|place| schema.pointer(&format!("{}/properties", &place[1..])));
            if fields.is_some() && value.is_object() {
                return Ok((key.clone(), Axis::Values(vec![value.clone()])));
            }
            Ok((key.clone(), Axis::parse(value, is_list).map_err(|error| error.under(key))?))
        });
        axes.collect::<Result<_>>().map(Self)
    }

    /// Every combination, with the last axis varying fastest.
    pub fn grid(&self) -> Result<Vec<Params>> {
        let mut size = 1usize;
        let mut lists = Vec::new();
        for (key, axis) in &self.0 {
            let Axis::Values(values) = axis else {
                return Err(SettingError::RangeInGrid.under(key));
            };
            size = size.saturating_mul(values.len());
            lists.push(values.iter().map(move |value| (key.clone(), value.clone())));
        }
        (size <= MOST_CANDIDATES)
            .ok_or(SettingError::TooManyCandidates { count: size, most: MOST_CANDIDATES })?;
        let combinations = lists.into_iter().multi_cartesian_product();
        Ok(combinations.map(|pairs| Params(pairs.into_iter().collect())).collect())
    }

    /// The `index`th random candidate, which is the same however many are drawn.
    pub fn draw(&self, seed: u64, index: usize) -> Params {
        let draw =
            |(key, axis): &(String, Axis)| (key.clone(), axis.draw(&mut generator(seed, key, index as u64)));
        Params(self.0.iter().map(draw).collect())
    }

    /// The JSON Schema of a range.
    pub fn range_schema(generator: &mut schemars::SchemaGenerator) -> Schema {
        generator.subschema_for::<Range>()
    }
}

impl Axis {
    fn parse(value: &Value, is_list: bool) -> Result<Self> {
        match value {
            Value::Array(values) if is_list && !values.first().is_some_and(Value::is_array) => {
                Ok(Self::Values(vec![value.clone()]))
            }
            Value::Array(values) if values.is_empty() => Err(SettingError::EmptyList.into()),
            Value::Array(values) => Ok(Self::Values(values.clone())),
            Value::Object(_) => Self::of_range(parse_value(value)?),
            fixed => Ok(Self::Values(vec![fixed.clone()])),
        }
    }

    fn of_range(range: Range) -> Result<Self> {
        let count = match range {
            Range::Logspace(_, _, count) | Range::Linspace(_, _, count) => count as f64,
            Range::Integers(low, high) => high as f64 - low as f64 + 1.0,
            Range::Uniform(low, high) | Range::Loguniform(low, high) => f64::from(low <= high),
        };
        (1.0..=MOST_CANDIDATES as f64)
            .contains(&count)
            .ok_or(SettingError::BadRange { most: MOST_CANDIDATES })?;
        Ok(match range {
            Range::Logspace(a, b, count) => {
                Self::Values(spaced(a, b, count).map(|x| 10f64.powf(x).into()).collect())
            }
            Range::Linspace(a, b, count) => Self::Values(spaced(a, b, count).map(Value::from).collect()),
            Range::Integers(low, high) => Self::Values((low..=high).map(Value::from).collect()),
            Range::Uniform(low, high) => Self::Uniform(low, high),
            Range::Loguniform(low, high) => Self::LogUniform(low, high),
        })
    }

    fn draw(&self, generator: &mut Generator) -> Value {
        let mut between = |low: f64, high: f64| low + (high - low) * generator.random::<f64>();
        match *self {
            Self::Values(ref values) => values[between(0.0, values.len() as f64) as usize].clone(),
            Self::Uniform(low, high) => between(low, high).into(),
            Self::LogUniform(low, high) => 10f64.powf(between(low, high)).into(),
        }
    }
}

/// As NumPy's `linspace`, which ends on `last` exactly.
fn spaced(first: f64, last: f64, count: usize) -> impl Iterator<Item = f64> {
    let step = (last - first) / (count.max(2) - 1) as f64;
    (0..count)
        .map(move |index| if index > 0 && index + 1 == count { last } else { first + index as f64 * step })
}

#[cfg(test)]
mod tests {
    use schemars::json_schema;
    use serde_json::json;

    use super::*;

    fn space(settings: Value) -> Result<Space> {
        let schema = json_schema!({ "properties": { "range": { "type": "array" } } });
        Space::parse(&parse_value(&settings).unwrap(), &schema)
    }

    #[test]
    fn a_grid_varies_its_last_axis_fastest_and_leaves_list_settings_whole() {
        let grid = space(json!({ "c": { "logspace": [0, 1, 2] }, "range": [0, 1], "depth": [1, 2] }));
        let grid: Vec<_> = grid.unwrap().grid().unwrap().iter().map(Params::to_string).collect();
        let expected = [(1, 1), (1, 2), (10, 1), (10, 2)];
        assert_eq!(
            grid,
            expected.map(|(c, depth)| format!(r#"{{"c":{c}.0,"range":[0,1],"depth":{depth}}}"#))
        );
    }

    #[test]
    fn no_settings_make_one_candidate() {
        assert_eq!(Space::default().grid().unwrap(), [Params::default()]);
    }

    #[test]
    fn draws_cover_a_range_and_stay_inside_it() {
        let space =
            space(json!({ "depth": { "integers": [1, 4] }, "leaf": { "uniform": [0, 0.5] } })).unwrap();
        let draws: Vec<_> = (0..100).map(|index| space.draw(1, index).0).collect();
        let depths: Vec<_> =
            draws.iter().filter_map(|draw| draw["depth"].as_i64()).sorted().dedup().collect();
        assert_eq!(depths, [1, 2, 3, 4]);
        assert!(draws.iter().all(|draw| (0.0..0.5).contains(&draw["leaf"].as_f64().unwrap())));
    }

    #[test]
    fn huge_and_backward_ranges_are_refused() {
        assert!(space(json!({ "c": { "integers": [0, i64::MAX] } })).is_err());
        assert!(space(json!({ "c": { "uniform": [1, 0] } })).is_err());
        let wide = json!({ "integers": [1, 1000] });
        assert!(space(json!({ "a": wide, "b": wide })).unwrap().grid().is_err());
    }
}
