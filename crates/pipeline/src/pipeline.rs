//! A pipeline that has been read and checked.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_core::{Error, Registry, Result, SettingError, parse_value};
use ocellus_train::{AnomalyPlan, DetectorPlan, FeatureSets, ModelPlan};

use crate::file::{PipelineFile, Text};
use crate::{Job, Options};

/// An experiment that is ready to run: every name in it exists and every setting makes sense.
pub struct Pipeline {
    pub(crate) name: String,
    pub(crate) text: Text,
    pub(crate) file: PipelineFile,
    pub(crate) options: Options,
    pub(crate) registry: Registry,
    pub(crate) feature_sets: FeatureSets,
    /// These three hold only what is to run.
    pub(crate) models: IndexMap<String, ModelPlan>,
    pub(crate) detectors: IndexMap<String, DetectorPlan>,
    pub(crate) anomalies: IndexMap<String, AnomalyPlan>,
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
        let (feature_sets, models, detectors, anomalies) = Default::default();
        let mut pipeline =
            Self { name, text, file, options, registry, feature_sets, models, detectors, anomalies };
        pipeline.resolve().map_err(|error| pipeline.locate(error))?;
        Ok(pipeline)
    }

    /// The folder that the results go to.
    pub fn out(&self) -> PathBuf {
        self.options.out.clone().unwrap_or_else(|| self.job().folder())
    }

    pub(crate) fn job(&self) -> Job {
        Job::new(&self.name, &[&self.text.path])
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
        what: &'static str,
        url: Option<&str>,
    ) -> Result<PathBuf> {
        let path = self.path(written);
        let missing =
            || Error::from(SettingError::Missing { what, path: path.clone(), url: url.map(String::from) });
        path.exists()
            .ok_or_else(|| self.locate(keys.iter().rfold(missing(), |error, key| error.under(key))))?;
        Ok(path)
    }

    /// Points an error about a setting at its line.
    pub(crate) fn locate(&self, error: Error) -> Error {
        self.text.locate(error, &self.options.set)
    }

    /// Whether the table of this name is to run for its own sake.
    pub(crate) fn wants(&self, name: &str) -> bool {
        self.options.only.is_empty() || self.options.only.iter().any(|wanted| wanted == name)
    }

    /// The models of every task that are to run.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = &String> {
        self.models.keys().chain(self.detectors.keys()).chain(self.anomalies.keys())
    }

    /// What it takes to open this pipeline again from any folder.
    pub(crate) fn invocation(&self) -> (PathBuf, Options) {
        let absolute = |path: &Path| {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
            PathBuf::from(path.to_string_lossy().as_ref())
        };
        let (data_dir, store) =
            (self.options.data_dir.as_deref().map(absolute), absolute(&self.options.store));
        let options = Options { data_dir, store, out: Some(absolute(&self.out())), ..self.options.clone() };
        (absolute(&self.text.path), options)
    }

    pub(crate) fn chooses(&self) -> bool {
        self.file.choose && self.options.only.is_empty() && !self.models.is_empty()
    }

    fn resolve(&mut self) -> Result<()> {
        if let Some(name) = &self.file.name {
            self.name = check_name(name).map(|()| name.clone()).map_err(|error| error.under("name"))?;
        }
        self.check_tables()?;
        let (file, registry) = (&self.file, &self.registry);
        let prepare = file.data.as_ref().map_or(&[][..], |data| &data.prepare);
        self.feature_sets = FeatureSets::new(&file.features, prepare, registry)?;
        for (name, settings) in &file.models {
            let plan = ModelPlan::new(settings, &self.feature_sets, registry, file.seed);
            self.models.insert(name.clone(), plan.map_err(|error| error.under(name).under("models"))?);
        }
        for (name, settings) in &file.detectors {
            // `[data].prepare` is meant for whole pictures, and would move a window's pixels from under its box.
            let sets = FeatureSets::new(&file.features, &[], registry)?;
            let plan = DetectorPlan::new(settings, &sets, registry, file.seed);
            let plan = plan.map_err(|error| error.under(name).under("detectors"))?;
            self.detectors.extend(self.wants(name).then(|| (name.clone(), plan)));
        }
        for (name, settings) in &file.anomalies {
            let plan = AnomalyPlan::new(settings, registry, file.seed);
            let plan = plan.map_err(|error| error.under(name).under("anomalies"))?;
            self.anomalies.extend(self.wants(name).then(|| (name.clone(), plan)));
        }
        self.check_choice()?;
        let scanned =
            |model: &String| file.scans.iter().any(|(name, scan)| self.wants(name) && scan.model == *model);
        let needed: Vec<_> = file.models.keys().filter(|name| self.wants(name) || scanned(name)).collect();
        self.models.retain(|name, _| needed.contains(&name));
        Ok(())
    }

    fn check_tables(&self) -> Result<()> {
        let file = &self.file;
        let tasks = || file.models.keys().chain(file.detectors.keys()).chain(file.anomalies.keys());
        let runnable = || tasks().chain(file.scans.keys()).map(String::as_str);
        runnable().next().ok_or(SettingError::NothingToRun)?;
        for name in &self.options.only {
            Error::require_known("model, scan or detector", name, runnable())
                .map_err(|error| error.at("--only"))?;
        }
        (file.data.is_some() || file.models.is_empty()).ok_or(SettingError::NoData)?;
        file.data.iter().try_for_each(|data| data.check().map_err(|error| error.under("data")))?;
        let names = [
            ("features", Vec::from_iter(file.features.keys())),
            ("models", file.models.keys().collect()),
            ("detectors", file.detectors.keys().collect()),
            ("anomalies", file.anomalies.keys().collect()),
        ];
        for (table, names) in names {
            names
                .into_iter()
                .try_for_each(|name| check_name(name).map_err(|error| error.under(name).under(table)))?;
        }
        if let Some(name) = tasks().duplicates().next() {
            let table = if file.anomalies.contains_key(name) { "anomalies" } else { "detectors" };
            let wanted = "the name of one model, detector or fault finder only";
            Error::require(false, name, wanted).map_err(|error| error.under(table))?;
        }
        file.scans.iter().try_for_each(|(name, scan)| {
            let model = Error::require_known("model", &scan.model, file.models.keys());
            let step = Error::require(scan.step > 0, "step", "at least 1");
            let checked = model.map_err(|error| error.under("model")).and(step);
            checked.map_err(|error| error.under(name).under("scans"))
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
    (plain && !name.starts_with('.') && (1..=200).contains(&name.len()))
        .ok_or_else(|| SettingError::NotAFileName { name: name.into() }.into())
}
