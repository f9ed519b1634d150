//! `train` with its defaults, from the command line and from Rust.

use std::fs;

use ocellus::artifact::{MemoryCache, to_bytes};
use ocellus::core::{DataError, Picture, PictureError, Prepare};
use ocellus::data::{DataSettings, Source, decode};
use ocellus::train::{
    Classification, Context, Experiment, FeatureSets, Learner, ModelPlan, ModelSettings, Task,
};
use ocellus::{Data, Effort, ErrorKind, Pretrained, Sought, TrainOptions};
use serde_json::json;
use test_support::{jpeg, with_orientation};

use crate::detector::{scene, with_scenes};
use crate::project::{Project, SVM};

fn quick() -> TrainOptions {
    TrainOptions { effort: Effort::Quick, ..classical() }
}

fn classical() -> TrainOptions {
    TrainOptions { pretrained: Pretrained::Never, ..TrainOptions::default() }
}

/// Waves that run across or down, under noise.
pub fn wave(index: usize) -> (Picture, &'static str) {
    let (class, step) = [("across", 1), ("down", 24)][index % 2];
    let pixel = |at: usize| {
        let phase = (at / step % 24) as f32 * (0.5 + index as f32 / 200.0) + index as f32;
        (110.0 + 70.0 * phase.sin()) as u8 + ((at + 1) * (at + index) * 7919 % 61) as u8
    };
    (Picture::from_bytes(ocellus::core::Shape::gray(24, 24), (0..24 * 24).map(pixel).collect()), class)
}

pub fn with_waves() -> Project {
    let project = Project::new("");
    for (index, (picture, class)) in (0..40).map(wave).enumerate() {
        project.write(&format!("waves/{class}/{index}.png"), ocellus::data::encode_png(&picture));
    }
    project
}

#[test]
fn the_command_its_pipeline_and_the_library_give_one_classifier() {
    let project = with_waves();
    assert!(
        project
            .ok("train waves --no-pretrained")
            .contains("Try it: ocellus predict runs/waves/model.ocellus")
    );
    let model = fs::read(project.path("runs/waves/model.ocellus")).unwrap();
    assert!(project.ok("predict runs/waves/model.ocellus waves/down/1.png").contains(",down,"));
    project.ok("run runs/waves/pipeline.toml --out again --store other");
    assert!(fs::read(project.path("again/model.ocellus")).unwrap() == model);

    let files = project.files("");
    let trained = ocellus::train(project.path("waves"), &classical()).unwrap();
    assert!(to_bytes(&trained.model.file) == model);
    assert_eq!(json!(trained.results), project.json("runs/waves/results.json"));
    assert_eq!(trained.pipeline, project.read("runs/waves/pipeline.toml"));
    assert_eq!((trained.assessment.score(), project.files("")), (Some(1.0), files));
}

#[test]
fn the_command_trains_a_detector_on_boxes() {
    let project = with_scenes();
    let rings: Vec<_> =
        project.read("train.csv").lines().filter(|row| !row.contains("plate")).map(String::from).collect();
    project.write("rings.csv", rings.join("\n"));
    project.ok("train --boxes rings.csv --no-pretrained");
    project.ok("evaluate runs/rings/model.ocellus test.csv --out tested");
    let test = project.json("tested/results.json")["detectors"]["model"]["test"].take();
    assert!(test["average_precision"].as_f64().unwrap() > 0.95, "{test}");
    project.ok("train --boxes rings.csv --no-pretrained");
    let stages = project.json("runs/rings/run.json")["stages"].take();
    assert!(stages.as_array().unwrap().iter().all(|stage| stage["cached"] == true), "{stages}");
}

#[test]
fn a_detector_is_trained_from_pictures_in_memory() {
    let examples = (0..12).map(scene).map(|(picture, [ring, _])| (picture, vec![("ring".to_owned(), ring)]));
    let trained = ocellus::train(Data::boxed(examples).unwrap(), &quick()).unwrap();
    let (picture, [ring, _]) = scene(99);
    let best = trained.model.detect(&picture, Sought::default()).unwrap().remove(0);
    assert!(best.label == "ring" && best.rect.iou(ring) > 0.6, "{best:?}");
    assert!(trained.assessment.score() > Some(0.9));
    assert!(trained.model.predict(picture).unwrap_err().cause.contains("is a detector"));
}

#[test]
fn a_task_needs_no_pipeline() {
    let (pictures, classes): (Vec<_>, Vec<_>) =
        (0..40).map(wave).map(|(it, class)| (it, class.to_owned())).unzip();
    let source = Source::in_memory(pictures).unwrap().labelled(classes);
    let (registry, cache) = (&ocellus::registry(), &MemoryCache::default());
    let tables = serde_json::from_value(json!({ "edges": { "steps": ["hog"] } })).unwrap();
    let sets = FeatureSets::new(&tables, &[Prepare::Gray], registry).unwrap();
    let plan = ModelPlan::new(&ModelSettings::new("svm", &["edges"]), &sets, registry, 0).unwrap();
    let context = Context { registry, cache, seed: 0, budget: 1 << 30 };
    let experiment = Experiment::new(&source, &DataSettings::new("".into()), context).unwrap();
    let learner = Learner::new(&experiment, &plan);
    let task = Classification { search: learner.search().unwrap(), learner };
    assert_eq!(task.assess(task.fit().unwrap()).unwrap().score(), Some(1.0));
}

#[test]
fn an_error_has_its_kind_and_its_figures() {
    let kind = |data: Data| *ocellus::train(data, &quick()).err().unwrap().kind;
    let one_class = Data::labelled((0..8).step_by(2).map(wave)).unwrap();
    assert_eq!(kind(one_class), ErrorKind::Data(DataError::OneClass { class: "across".into() }));
    assert_eq!(kind("no such folder".into()), ErrorKind::Io(std::io::ErrorKind::NotFound));
    assert_eq!(
        kind(Data::labelled(Vec::<(Picture, String)>::new()).unwrap()),
        ErrorKind::Data(DataError::NoPictures)
    );
    let empty = Data::labelled([(ocellus::image::DynamicImage::new_rgb8(0, 0), "a")]);
    assert_eq!(*empty.err().unwrap().kind, ErrorKind::Picture(PictureError::NoPixels));
}

#[test]
fn a_path_and_bytes_are_turned_upright_and_pixels_are_not() {
    let project = Project::unpacked();
    project.run("--only svm");
    let face = ocellus::image::open(project.path("faces/face/00.png")).unwrap();
    let upside_down = ocellus::data::from_image(&face.rotate180().into_rgb8().into());
    let bytes = with_orientation(&jpeg(&upside_down, 98), 3);
    project.write("turned.jpg", &bytes);
    let (model, path) = (ocellus::runtime::load(project.path(SVM)).unwrap(), project.path("turned.jpg"));
    let upright = model.predict(decode(&bytes).unwrap()).unwrap();
    assert_eq!(upright.label, "face");
    assert_eq!([model.predict(&path), model.predict(&bytes)], [Ok(upright.clone()), Ok(upright.clone())]);
    assert_ne!(model.predict(ocellus::image::open(&path).unwrap()).unwrap(), upright);
    assert!(model.predict("nowhere.jpg").unwrap_err().cause.starts_with("nowhere.jpg: "));
}
