//! A pipeline in the making, with the reasons for its settings.

use std::fmt;
use std::path::{Path, PathBuf};

use ocellus_core::Prepare;
use ocellus_pipeline::PipelineFile;
use ocellus_train::FeatureSettings;
use serde_json::{Value, json};

pub struct Recipe {
    pub file: PipelineFile,
    comments: Vec<(Vec<&'static str>, String)>,
}

impl Recipe {
    /// `data` says what it is for.
    pub fn new(name: &str, data: impl fmt::Display, seed: u64) -> Self {
        let file = PipelineFile { name: Some(name.into()), seed, choose: true, ..PipelineFile::default() };
        let mut recipe = Self { file, comments: Vec::new() };
        recipe.comment(&["name"], &format!("Written by `ocellus train` for {data}."));
        let promise = "`ocellus run` on this file gives the same model again; change whatever you like.";
        recipe.comment(&["name"], promise);
        recipe.comment(&["seed"], "The source of all randomness.");
        recipe
    }

    pub fn comment(&mut self, keys: &[&'static str], text: &str) {
        self.comments.push((keys.into(), text.into()));
    }

    pub fn features(
        &mut self,
        name: &str,
        steps: impl IntoIterator<Item = Value>,
        prepare: Option<Vec<Prepare>>,
    ) -> &mut FeatureSettings {
        let settings = FeatureSettings { steps: Vec::from_iter(steps), prepare, bits: None };
        self.file.features.entry(name.into()).insert_entry(settings).into_mut()
    }

    pub fn to_toml(&self) -> String {
        self.file.to_toml(&self.comments)
    }
}

/// A path as a pipeline file holds it, so that the file can be run from anywhere.
pub fn written(path: &Path) -> PathBuf {
    std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned().into()
}

/// The step that says where the edges and the light lie, in cells of this side.
pub fn edge_channels(cell: usize) -> Value {
    json!({ "channels": {
        "shrink": cell, "soft_cells": true, "orientations": 12, "signed": true,
        "blur_pixels": false, "blur_cells": false, "contrast_floor": 0.02,
    } })
}
