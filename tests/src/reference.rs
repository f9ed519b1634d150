//! The docs and the schema describe the same pipeline file.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::project::{Project, repository};

fn schema() -> Value {
    serde_json::from_str(&Project::new("").ok("schema")).unwrap()
}

fn keys(table: &Value) -> BTreeSet<&str> {
    table["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

/// Every name of a setting or a step, at any depth.
fn names<'a>(schema: &'a Value, found: &mut BTreeSet<&'a str>) {
    found.extend(keys(schema));
    let inner = schema.as_object().into_iter().flat_map(|table| table.values());
    inner.chain(schema.as_array().into_iter().flatten()).for_each(|value| names(value, found));
}

#[test]
fn the_reference_tables_have_exactly_the_schemas_keys() {
    let (schema, page) = (schema(), fs::read_to_string(repository("docs/pipeline.md")).unwrap());
    let tables = [
        ("Top level", &schema),
        ("`[features.NAME]`", &schema["$defs"]["FeatureSettings"]),
        ("`[models.NAME]`", &schema["$defs"]["ModelSettings"]),
        ("`[scans.NAME]`", &schema["$defs"]["ScanSettings"]),
    ];
    for (heading, table) in tables {
        let section = page.split("\n#").find(|section| section.starts_with(&format!("# {heading}"))).unwrap();
        let documented = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
        assert_eq!(documented.collect::<BTreeSet<_>>(), keys(table), "{heading}");
    }
}

#[test]
fn every_setting_in_the_schema_is_in_the_docs() {
    let pages = fs::read_dir(repository("docs"))
        .unwrap()
        .filter_map(|page| fs::read_to_string(page.ok()?.path()).ok());
    let (docs, schema) = (pages.collect::<String>(), schema());
    let mut missing = BTreeSet::new();
    names(&schema, &mut missing);
    missing.retain(|name| !docs.contains(&format!("`{name}`")) && !docs.contains(&format!("{name} = ")));
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn the_repositorys_pipelines_are_sound() {
    let files =
        walkdir::WalkDir::new(repository("pipelines")).into_iter().map(|entry| entry.unwrap().into_path());
    // Checking a pretrained network means fetching it.
    let offline =
        |path: &std::path::PathBuf| fs::read_to_string(path).is_ok_and(|text| !text.contains("embedding"));
    for file in files.filter(|path| path.extension().is_some_and(|end| end == "toml")).filter(offline) {
        assert_eq!(ocellus::open(&file, ocellus::registry(), ocellus::Options::default()).err(), None);
    }
}

#[test]
fn the_schema_accepts_every_pipeline_and_spelling_that_the_docs_show() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("schema.json", schema()).unwrap();
    let index = compiler.compile("schema.json", &mut schemas).unwrap();
    let verdict = |text: &str| {
        let file = serde_json::json!(text.parse::<toml::Table>().unwrap());
        schemas.validate(&file, index).map_err(|error| format!("{text}\n{error:#}"))
    };
    let files = ["docs", "pipelines", "tests/fixtures"]
        .into_iter()
        .flat_map(|it| walkdir::WalkDir::new(repository(it)));
    let mut texts = Vec::new();
    for path in files.map(|entry| entry.unwrap().into_path()) {
        let text = fs::read_to_string(&path).unwrap_or_default();
        texts.extend(
            text.split("```toml\n").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0.to_owned())),
        );
        texts.extend(path.extension().is_some_and(|end| end == "toml").then_some(text));
    }
    let model = |family: &str, setting: &str| {
        format!("models.m = {{ family = '{family}', features = 'f', {setting} }}")
    };
    for name in ["eta", "min_split_loss", "reg_lambda", "reg_alpha"] {
        texts.push(model("boosting", &format!("params.{name} = [0.1, 1]")));
    }
    texts.push(model("forest", "params.max_samples = 0.5"));
    texts.push(model("command", "params.size = 2, candidates = [{ run = ['sh'] }]"));
    assert!(texts.len() > 20);
    texts.iter().for_each(|text| verdict(text).unwrap_or_else(|error| panic!("{error}")));
    assert!(verdict(&model("forest", "params.eta = 0.5")).is_err());
}
