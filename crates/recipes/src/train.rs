//! From data to a model and its assessment.

use std::fs;
use std::time::Instant;

use ocellus_annotations::{BoxSet, open_classes};
use ocellus_artifact::ModelFile;
use ocellus_core::{At, Error, Registry, Result, Results};
use ocellus_dataset::{InspectionSet, Source, TestSettings};
use ocellus_metrics::Advice;
use ocellus_picture::peek;
use ocellus_pipeline::{Inputs, Options, Outcome, Pipeline, Store};
use ocellus_train::{Assessment, Context, DetectionData, default_budget};

use tempfile::TempDir;

use crate::classifier::classifier;
use crate::detector::detector;
use crate::faults::fault_finder;
use crate::{Data, Pretrained, TrainOptions, run_name};

/// Below this accuracy on photos, a pretrained network is worth a mention.
const POOR_ACCURACY: f64 = 0.95;
/// Without a store, an eighth of the memory, and no more than this, saves computing features again.
const MOST_CACHE_BYTES: usize = 1 << 30;

pub struct Trained<M> {
    pub model: M,
    /// Its figures on pictures that it had not seen, and advice.
    pub assessment: Assessment,
    /// All that `results.json` holds.
    pub results: Results,
    /// The commented TOML of the pipeline that was run.
    pub pipeline: String,
    /// The text of `report.html`.
    pub report: String,
}

/// Checks the data, chooses features and a model, fits it and assesses it.
pub fn train(data: Data, options: &TrainOptions, registry: Registry) -> Result<Trained<ModelFile>> {
    let (started, name, path) = (Instant::now(), run_name(data.path()), data.path().to_owned());
    if !matches!(data, Data::Labelled(_) | Data::Boxed(..) | Data::Unlabelled(_)) {
        fs::metadata(&path).at(path.display()).map_err(|error| error.remedy("check the path"))?;
    }
    let budget = options.memory.unwrap_or_else(default_budget);
    // A network's maps of the pictures are too large for the memory.
    let has_maps = !matches!(data, Data::Classes(_) | Data::Labelled(_) | Data::Crops(..))
        && options.pretrained != Pretrained::Never;
    let scratch =
        (has_maps && options.store.is_none()).then(tempfile::tempdir).transpose().at("a temporary folder")?;
    let root = options.store.as_deref().or(scratch.as_ref().map(TempDir::path));
    let cached = if root.is_some() { 0 } else { MOST_CACHE_BYTES.min(budget / 8) };
    let store = match (root, &options.out) {
        (Some(root), Some(out)) => Store::open_for_run(root, out)?,
        (Some(root), None) => Store::open(root),
        (None, _) => Store::in_memory(cached),
    };
    let open = |boxes, crops| {
        DetectionData::open([boxes, crops, options.backgrounds.clone(), None], options.group, &store)
    };
    let of_classes = |source| {
        let context =
            Context { registry: &registry, cache: &store, seed: options.seed, budget: budget - cached };
        let recipe = classifier(&name, &source, options, context)?;
        Ok::<_, Error>((recipe, Inputs { source: Some(source), ..Inputs::default() }))
    };
    let of_objects = |data, label| {
        let recipe = detector(&name, &path, &data, label, options, &registry)?;
        Ok::<_, Error>((recipe, Inputs { detectors: [(name.clone(), data)].into(), ..Inputs::default() }))
    };
    let of_good = |source| {
        let reading = TestSettings { group: options.group, skip_unreadable: options.skip_unreadable };
        let set = InspectionSet::open(source, reading, &store)?;
        let recipe = fault_finder(&name, &set, options, &registry)?;
        Ok::<_, Error>((recipe, Inputs { anomalies: [(name.clone(), set)].into(), ..Inputs::default() }))
    };
    let (recipe, inputs) = match data {
        Data::Good(path) => of_good(Source::open(&path)?.with_videos(options.videos)?)?,
        Data::Unlabelled(source) => of_good(source)?,
        Data::Classes(path) => of_classes(open_classes(&path)?.with_videos(options.videos)?)?,
        Data::Labelled(source) => of_classes(source)?,
        Data::Boxes(path) => of_objects(open(Some(path), None)?, None)?,
        Data::Crops(path, label) => of_objects(open(None, Some(path))?, label)?,
        Data::Boxed(source, objects) => {
            let boxes = Some(BoxSet::of(source, objects, options.group, &store)?.warned());
            of_objects(DetectionData { boxes, ..open(None, None)? }, None)?
        }
    };
    // What is run is the text, so that the text is sure to give the same model again.
    let (pipeline, TrainOptions { out, store: root, memory, .. }) = (recipe.to_toml(), options.clone());
    let file = out.clone().unwrap_or_default().join(Pipeline::FILE);
    let (root, memory) = (root.unwrap_or(Options::default().store), memory.map(|_| budget - cached));
    let run = Options { out, store: root, memory, ..Options::default() };
    let Outcome { results, report, chosen } =
        Pipeline::parse(pipeline.clone(), &file, registry, run)?.run_on(&inputs, &store, started)?;
    let (model, mut assessment) = chosen.expect("every recipe chooses");
    if options.pretrained == Pretrained::Never
        && assessment.score().is_some_and(|score| score < POOR_ACCURACY)
        && inputs.source.is_some_and(|it| holds_photos(&it))
    {
        assessment.advice.push(Advice::TryPretrained);
    }
    Ok(Trained { model, assessment, results, pipeline, report })
}

const LEAST_PHOTO_SIDE: usize = 64;

fn holds_photos(source: &Source) -> bool {
    let shape = source.pictures().iter().find_map(|path| peek(&source.read(path).ok()?).ok());
    shape.is_some_and(|shape| shape.width.min(shape.height) >= LEAST_PHOTO_SIDE)
}
