//! The JSON Schema of a pipeline file, for completion in editors.

use ocellus_core::{Component, Registry};
use ocellus_search::Space;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::PipelineFile;

/// The schema, with the settings of every family and step in `registry`.
pub fn schema(registry: &Registry) -> Value {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    let range = Space::range_schema(&mut generator).to_value();
    let mut schema = generator.into_root_schema_for::<PipelineFile>().to_value();
    let Value::Object(mut definitions) = schema["$defs"].take() else { unreachable!("the file has tables") };

    let families = registry.families.iter().map(|family| {
        let mut params = searchable(family.as_ref(), &range, &mut definitions);
        // `candidates` may give what `params` lacks.
        params.as_object_mut().map(|table| table.remove("required"));
        json!({
            "if": { "properties": { "family": { "const": family.name() } } },
            "then": { "properties": { "params": params } },
        })
    });
    let families: Value = families.collect();

    let extractors = registry.extractors.iter().map(|kind| kind.as_ref() as &dyn Component);
    let steps: Vec<_> = extractors.chain(registry.transforms.iter().map(|kind| kind.as_ref() as _)).collect();
    let mut tables =
        Map::from_iter([("concat".into(), json!({ "type": "array", "items": { "type": "string" } }))]);
    for step in &steps {
        let table = searchable(*step, &range, &mut definitions);
        let bare = step.main_setting().map(|main| table["properties"][main].clone());
        let forms: Value = std::iter::once(table).chain(bare).collect();
        tables.insert(step.name().into(), json!({ "anyOf": forms }));
    }

    definitions["ModelSettings"]["allOf"] = families;
    definitions["ModelSettings"]["properties"]["family"]["enum"] =
        registry.families.iter().map(|f| f.name()).collect();
    definitions["FeatureSettings"]["properties"]["steps"]["items"] = json!({ "anyOf": [
        { "enum": steps.iter().map(|step| step.name()).collect::<Value>() },
        { "type": "object", "properties": tables, "additionalProperties": false, "maxProperties": 1 },
    ] });
    schema["$defs"] = definitions.into();
    schema
}

/// A component's settings, each of which may also be a list or a range. Its own definitions move to the root.
fn searchable(component: &dyn Component, range: &Value, definitions: &mut Map<String, Value>) -> Value {
    let prefix = format!("{}.", component.name());
    let text = component.schema().to_value().to_string().replace("#/$defs/", &format!("#/$defs/{prefix}"));
    let mut table: Map<String, Value> = serde_json::from_str(&text).unwrap_or_default();
    table.remove("$schema");
    if let Some(Value::Object(own)) = table.remove("$defs") {
        definitions.extend(own.into_iter().map(|(name, definition)| (format!("{prefix}{name}"), definition)));
    }
    if let Some(Value::Object(settings)) = table.get_mut("properties") {
        for (name, setting) in std::mem::take(settings) {
            let forms = json!([setting, { "type": "array", "items": setting }, range]);
            let searched =
                json!({ "description": setting["description"].as_str().unwrap_or_default(), "anyOf": forms });
            // A setting with a second spelling names it as `alias`, since schemars passes over serde's.
            let spellings = setting["alias"].as_str().into_iter().chain([name.as_str()]);
            settings.extend(spellings.map(|name| (name.to_owned(), searched.clone())));
        }
    }
    table.into()
}
