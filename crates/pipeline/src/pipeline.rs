//! A pipeline that has been read and checked.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use ocellus_core::{Error, Registry, Result, nearest, parse_value};
use serde::{Deserialize, Serialize};

use crate::file::{FeatureSet, ModelPlan, PipelineFile, Text, Variant, variants};

/// An experiment that is ready to run: every name in it exists and every setting makes sense.
pub struct Pipeline {
    pub(crate) name: String,
    pub(crate) text: Text,
    pub(crate) file: PipelineFile,
    pub(crate) options: Options,
    pub(crate) registry: Registry,
    pub(crate) feature_sets: IndexMap<String, Vec<Variant<FeatureSet>>>,
    pub(crate) models: IndexMap<String, ModelPlan>,
}

/// What the command line adds to a pipeline file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    /// What the file's paths are relative to, in place of its own folder.
    pub data_dir: Option<PathBuf>,
    /// If not empty, only these models, scans and detectors run, with what they need.
    pub only: Vec<String>,
    /// Overrides of the form `key=value`.
    pub set: Vec<String>,
    /// Where the results go, in place of `runs/NAME`.
    pub out: Option<PathBuf>,
    pub store: PathBuf,
    /// The bytes that a run may use, in place of [`default_budget`](crate::default_budget).
    pub memory: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { data_dir: None, only: vec![], set: vec![], out: None, store: ".ocellus".into(), memory: None }
    }
}

impl Pipeline {
    pub fn open(path: &Path, registry: Registry, options: Options) -> Result<Self> {
        Self::parse(Text::read(path)?.content, path, registry, options)
    }

    /// A pipeline from text that stands, or will stand, at `path`.
    pub fn parse(content: String, path: &Path, registry: Registry, options: Options) -> Result<Self> {
        let text = Text { path: path.to_owned(), content };
        let file =
            parse_value(&text.tables(&options.set)?).map_err(|error| text.locate(error, &options.set))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (feature_sets, models) = Default::default();
        let mut pipeline = Self { name, text, file, options, registry, feature_sets, models };
        pipeline.resolve().map_err(|error| pipeline.locate(error))?;
        Ok(pipeline)
    }

    /// The folder that the results go to.
    pub fn out(&self) -> PathBuf {
        self.options.out.clone().unwrap_or_else(|| Path::new("runs").join(&self.name))
    }

    /// Where a path in the file leads. Either kind of slash separates its parts.
    pub(crate) fn path(&self, written: &Path) -> PathBuf {
        let base = self.options.data_dir.as_deref().or(self.text.path.parent()).unwrap_or(Path::new(""));
        let literal = base.join(written);
        if literal.exists() { literal } else { base.join(written.to_string_lossy().replace('\\', "/")) }
    }

    /// Where the path under `keys` leads, or an error at its line that says `what` was expected there.
    pub(crate) fn existing(
        &self,
        keys: &[&str],
        written: &Path,
        what: &str,
        url: Option<&str>,
    ) -> Result<PathBuf> {
        let path = self.path(written);
        if path.exists() {
            return Ok(path);
        }
        let download = url.map(|url| format!("get it from {url} and ")).unwrap_or_default();
        let error = Error::new(format!("expected {what} at {}, but nothing is there", path.display()))
            .remedy(format!("{download}put it there, or name the folder that holds it with --data-dir"));
        Err(self.locate(keys.iter().rfold(error, |error, key| error.under(key))))
    }

    /// Points an error about a setting at its line.
    pub(crate) fn locate(&self, error: Error) -> Error {
        self.text.locate(error, &self.options.set)
    }

    /// Whether a model, scan or detector is to run for its own sake.
    pub(crate) fn wants(&self, name: &str) -> bool {
        self.options.only.is_empty() || self.options.only.iter().any(|wanted| wanted == name)
    }

    /// The detectors that are to run.
    pub(crate) fn detectors(&self) -> impl Iterator<Item = &String> {
        self.file.detectors.keys().filter(|name| self.wants(name))
    }

    pub(crate) fn chooses(&self) -> bool {
        self.file.choose && self.options.only.is_empty() && !self.models.is_empty()
    }

    fn resolve(&mut self) -> Result<()> {
        if let Some(name) = &self.file.name {
            self.name = check_name(name).map(|()| name.clone()).map_err(|error| error.under("name"))?;
        }
        self.check_tables()?;
        let file = &self.file;
        for (name, settings) in &file.features {
            let prepare = ocellus_data::check_preparation(settings.prepare.as_deref().unwrap_or_default());
            let place = |error: Error| error.under(name).under("features");
            check_name(name).and(prepare.map_err(|error| error.under("prepare"))).map_err(place)?;
            self.feature_sets.insert(name.clone(), variants(name, file, &self.registry)?);
        }
        for (name, settings) in &file.models {
            let plan = check_name(name)
                .and_then(|()| ModelPlan::new(settings, file, &self.feature_sets, &self.registry));
            self.models.insert(name.clone(), plan.map_err(|error| error.under(name).under("models"))?);
        }
        for (name, settings) in &file.detectors {
            let unique = || {
                Error::require(
                    !file.models.contains_key(name),
                    name,
                    "the name of a model or of a detector, not of both",
                )
            };
            let checked =
                check_name(name).and_then(|()| settings.check(file, &self.feature_sets, &self.registry));
            checked
                .map_err(|error| error.under(name))
                .and(unique())
                .map_err(|error| error.under("detectors"))?;
        }
        self.check_choice()?;
        let scanned =
            |model: &String| file.scans.iter().any(|(name, scan)| self.wants(name) && scan.model == *model);
        let needed: Vec<bool> = self.models.keys().map(|name| self.wants(name) || scanned(name)).collect();
        let mut needed = needed.into_iter();
        self.models.retain(|_, _| needed.next() == Some(true));
        Ok(())
    }

    fn check_tables(&self) -> Result<()> {
        let file = &self.file;
        let runnable =
            || file.models.keys().chain(file.scans.keys()).chain(file.detectors.keys()).map(String::as_str);
        if runnable().next().is_none() {
            return Err(
                Error::new("there is nothing to run").remedy("add a table [models.NAME] or [detectors.NAME]")
            );
        }
        self.options.only.iter().try_for_each(|name| {
            check_known("model, scan or detector", name, runnable()).map_err(|e| e.at("--only"))
        })?;
        match &file.data {
            Some(data) => data.check().map_err(|error| error.under("data"))?,
            None if file.models.is_empty() => {}
            None => {
                return Err(
                    Error::new("the models have no data").remedy("add a table [data] with a `source`")
                );
            }
        }
        file.scans.iter().try_for_each(|(name, scan)| {
            let model = check_known("model", &scan.model, file.models.keys().map(String::as_str));
            let step = Error::require(scan.step > 0, "step", "at least 1");
            model
                .map_err(|error| error.under("model"))
                .and(step)
                .map_err(|error| error.under(name).under("scans"))
        })
    }

    fn check_choice(&self) -> Result<()> {
        let scoring = self.models.first().map(|(_, first)| first.settings.scoring);
        let comparable = |plan: &ModelPlan| plan.folds.is_some() && Some(plan.settings.scoring) == scoring;
        let holds = !self.file.choose || self.models.len() < 2 || self.models.values().all(comparable);
        Error::require(holds, "choose", "used with models that all have `folds` and the same `scoring`")
    }
}

/// Names become file names.
fn check_name(name: &str) -> Result<()> {
    let plain = !name.contains(ocellus_artifact::is_unfit_for_names);
    if plain && !name.starts_with('.') && (1..=200).contains(&name.len()) {
        return Ok(());
    }
    Err(Error::new(format!("`{name}` cannot be a file's name")).remedy("use letters, digits, `-` and `_`"))
}

pub(crate) fn check_known<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Result<()> {
    let known: Vec<_> = known.collect();
    if known.contains(&name) {
        return Ok(());
    }
    let remedy =
        nearest(name, known.iter().copied()).unwrap_or_else(|| format!("use one of: {}", known.join(", ")));
    Err(Error::new(format!("there is no {what} `{name}`")).remedy(remedy))
}
