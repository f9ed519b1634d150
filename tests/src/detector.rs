//! Training and using detectors, on drawn scenes.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ocellus::artifact::{Cache, MemoryCache};
use ocellus::core::random::generator;
use ocellus::core::{Picture, Rect, Shape};
use ocellus::data::{encode_png, read_boxes};
use ocellus::train::DetectionData;
use rand::RngExt;

use crate::project::{Project, STUDY};

const SIDE: usize = 128;

/// Small enough to train in a second.
const SHAPES: &str = r#"
[detectors.shapes]
boxes = "train.csv"
test = "test.csv"
scanner = { family = "cascade", features = "cells", window = 24, positives = 400, negatives = 1500, params = { rounds = 80, differences = 100 } }
verifier = { family = "svm", features = "cells", window = 24, positives = 200, negatives = 300 }
training = { rounds = 2, rotate = 5 }

[features.cells]
steps = ["channels"]
"#;

/// A scene with a ring, a wide striped plate and a plain square as a decoy, and the first two's boxes.
pub fn scene(seed: u64) -> (Picture, [Rect; 2]) {
    let mut random = generator(seed, "scene", 0);
    let mut place = |x: f32, y: f32, aspect: f32| {
        let height = random.random_range(22.0..32.0);
        Rect::around(
            (x + random.random_range(-8.0..8.0), y + random.random_range(-8.0..8.0)),
            aspect * height,
            height,
        )
    };
    let (ring, plate, decoy) = (place(32.0, 32.0, 1.0), place(64.0, 96.0, 2.5), place(96.0, 32.0, 1.0));
    let pixel = |index: usize| {
        let at = ((index % SIDE) as f32 + 0.5, (index / SIDE) as f32 + 0.5);
        let radius = (at.0 - ring.center().0).hypot(at.1 - ring.center().1) / ring.width;
        let is_stripe =
            plate.contains(at) && (((at.0 - plate.x) / plate.width * 5.0) as u8).is_multiple_of(2);
        let is_ink = (0.3..0.5).contains(&radius) || is_stripe || decoy.contains(at);
        random.random_range(0..50) + if is_ink { 170 } else { 40 }
    };
    (Picture::from_bytes(Shape::gray(SIDE, SIDE), (0..SIDE * SIDE).map(pixel).collect()), [ring, plate])
}

pub fn with_scenes() -> Project {
    let project = Project::new(SHAPES);
    for (split, seeds) in [("train", 0..20), ("test", 20..26)] {
        let mut rows = String::from("image,label,x,y,width,height\n");
        for seed in seeds {
            let ((picture, boxes), path) = (scene(seed), format!("{split}/{seed}.png"));
            project.write(&path, encode_png(&picture));
            for (label, Rect { x, y, width, height }) in ["ring", "plate"].into_iter().zip(boxes) {
                rows += &format!("{path},{label},{x},{y},{width},{height}\n");
            }
        }
        project.write(&format!("{split}.csv"), rows);
    }
    project
}

#[test]
fn one_model_finds_two_shapes_and_every_format_reads_back() {
    let project = with_scenes();
    project.run("");
    let results = project.json("out/results.json")["detectors"]["shapes"].take();
    assert!(results["test"]["average_precision"].as_f64().unwrap() > 0.95, "{results}");
    assert_eq!((&results["test"]["found"], &results["test"]["false_alarms"]), (&12.into(), &0.into()));
    assert_eq!(results["labels"]["plate"]["window"], serde_json::json!([36, 16]));

    let detect = |options: &str| project.ok(&format!("detect out/models/shapes.ocellus test {options}"));
    project.write("found.csv", detect("--draw drawn"));
    project.write("found.json", detect("--format coco"));
    detect("--format voc --out voc");
    for written in ["found.csv", "found.json", "voc"] {
        let samples = read_boxes(&project.path(written)).unwrap().dataset.train;
        assert_eq!(samples.iter().map(|sample| sample.boxes.len()).collect::<Vec<_>>(), [2; 6], "{written}");
    }
    assert_eq!(project.files("drawn").len(), 6);
    assert_eq!(detect("--min-size 100").lines().count(), 1);
    assert!(project.fails("detect out/models/shapes.ocellus test --min-size 1").contains("smallest size of"));
    assert!(project.fails("predict out/models/shapes.ocellus test").contains("ocellus detect"));

    project.ok("evaluate out/models/shapes.ocellus test.csv --out again");
    assert_eq!(project.json("again/results.json")["detectors"]["shapes"]["test"], results["test"]);
    assert!(project.read("again/report.md").contains("Precision against recall"));
    assert!(
        project
            .ok("evaluate out/models/shapes.ocellus train.csv --format json")
            .contains("Every test picture repeats")
    );
    let both = (project.read("train.csv") + &project.read("test.csv")).replace('\n', ",test\n");
    project.write("both.csv", both.replace("height,test", "height,split"));
    let printed = project.ok("evaluate out/models/shapes.ocellus both.csv --out both");
    assert!(printed.contains("20 of the 26 test pictures repeat"), "{printed}");
    assert_eq!(project.json("both/results.json")["detectors"]["shapes"]["test"], results["test"]);
}

#[test]
fn a_new_picture_in_the_test_split_of_the_boxes_does_not_train_again() {
    let project = with_scenes();
    project.edit("boxes = \"train.csv\"\ntest = \"test.csv\"", "boxes = \"both.csv\"");
    project.write("both.csv", project.read("train.csv") + &project.read("test.csv"));
    project.run("");
    project.write("test/99.png", encode_png(&scene(99).0));
    project.write("both.csv", project.read("both.csv") + "test/99.png,,,,,\n");
    assert_eq!(project.run(""), ["evaluate:shapes", "report"]);
}

#[test]
fn a_detector_is_the_same_on_any_threads_and_new_test_pictures_do_not_train_it_again() {
    let project = with_scenes();
    assert_eq!(project.run("--threads 1"), ["detector:shapes", "evaluate:shapes", "report"]);
    let model = || std::fs::read(project.path("out/models/shapes.ocellus")).unwrap();
    let first = model();
    project.run("--threads 3 --store other");
    assert!(model() == first);
    project.edit("test.csv", "train.csv");
    assert_eq!(project.run(""), ["evaluate:shapes", "report"]);
    assert!(project.fails("run study.toml --store empty --memory 100MiB").contains("raise --memory"));
}

#[test]
fn a_small_network_beside_the_verifier_is_saved_with_it_and_finds_the_shapes_too() {
    let project = with_scenes();
    let model = |options: &str| {
        project.run(&format!("--set detectors.shapes.training.network_steps=40 {options}"));
        std::fs::read(project.path("out/models/shapes.ocellus")).unwrap()
    };
    assert!(model("--threads 1") == model("--threads 3 --store other"));
    assert!(project.ok("inspect out/models/shapes.ocellus").contains("convnet"));
    let test = project.json("out/results.json")["detectors"]["shapes"]["test"].take();
    assert_eq!((&test["found"], &test["false_alarms"]), (&12.into(), &0.into()));
}

#[test]
fn features_without_a_dense_map_and_a_family_without_a_sieve_make_a_detector_too() {
    for features in ["pixels", "channels"] {
        let project = with_scenes();
        project.write("study.toml", format!(
            "features.plain.steps = ['{features}']\n[detectors.shapes]\nboxes = 'train.csv'\ntest = 'test.csv'\n\
             training = {{ rounds = 1, min_size = 22, scales_per_octave = 3 }}\n\
             scanner = {{ family = 'svm', features = 'plain', window = 12, step = 2, positives = 150, negatives = 400 }}"
        ).replace("['channels']", "[{ channels = { shrink = 2 } }]"));
        project.run("");
        let test = project.json("out/results.json")["detectors"]["shapes"]["test"].take();
        assert!(test["average_precision"].as_f64().unwrap() > 0.8, "{features}: {test}");
    }
}

#[test]
fn tight_crops_and_backgrounds_no_larger_than_them_are_enough() {
    let project = with_scenes();
    for seed in 0..20 {
        let (picture, [ring, _]) = scene(seed);
        let crop = picture.crop(ring.x as usize, ring.y as usize, ring.width as usize, ring.height as usize);
        project.write(&format!("rings/{seed}.png"), encode_png(&crop));
        for (index, (x, y)) in [(70, 10), (90, 30), (20, 70), (50, 85), (0, 100)].into_iter().enumerate() {
            project.write(&format!("other/{seed}-{index}.png"), encode_png(&picture.crop(x, y, 24, 24)));
        }
    }
    let whole = encode_png(&scene(0).0);
    project.write("other/cut.png", &whole[..whole.len() / 2]);
    project.ok("train --crops rings --backgrounds other --label ring --effort quick");
    let report = project.read("runs/rings/report.md");
    assert!(report.contains("cannot be read") && report.contains("cut.png"), "{report}");
    assert!(project.read("runs/rings/pipeline.toml").contains("label = \"ring\""));
    let detector = ocellus::load_detector(project.path("runs/rings/model.ocellus")).unwrap();
    let (picture, [ring, _]) = scene(99);
    let best = detector.detect_picture(picture, ocellus::Sought::default()).unwrap().remove(0);
    assert!(best.label == "ring" && best.rect.iou(ring) > 0.6, "{best:?}");
    project.ends_with(2, "train --crops rings");
}

#[test]
fn check_draws_the_boxes_and_objects_that_fill_their_pictures_ask_for_backgrounds() {
    let project = with_scenes();
    project.ok("check test.csv --draw drawn");
    assert_eq!(project.files("drawn").len(), 6);
    project.draw("full.png", 16, |index| index as u8);
    project.write("train.csv", "image,label,x,y,width,height\nfull.png,ring,0,0,16,16\n");
    assert!(project.fails("run study.toml").contains("--backgrounds"));
}

#[test]
fn the_preparation_of_the_classifiers_data_does_not_reach_a_detector() {
    let project = with_scenes();
    let model = |options: &str| {
        project.run(options);
        std::fs::read(project.path("out/models/shapes.ocellus")).unwrap()
    };
    assert!(model("") == model(r#"--set data={source="sample/faces.zip",prepare=[{trim=0.5}]}"#));
}

#[test]
fn a_plan_tells_a_detectors_pictures_from_a_classifiers_in_one_store() {
    let project = with_scenes();
    project.write("faces.toml", STUDY);
    project.run("");
    project.ok("run faces.toml --only svm");
    project.write("train/0.png", encode_png(&scene(99).0));
    project.write("copy.toml", project.read("study.toml"));
    for file in ["study.toml", "copy.toml"] {
        assert!(
            project.ok(&format!("plan {file}")).contains("detector:shapes  will run: the pictures changed")
        );
    }
}

/// Whatever is decoded leaves its findings in the cache.
#[test]
fn a_cached_detector_run_decodes_nothing() {
    let (project, cache) = (with_scenes(), Counting::default());
    let paths = || ["train.csv", "test", "train", "test.csv"].map(|name| Some(project.path(name)));
    let first = DetectionData::open(paths(), Default::default(), &cache).unwrap().digest();
    assert!(cache.writes.swap(0, Relaxed) > 0);
    assert_eq!(DetectionData::open(paths(), Default::default(), &cache).unwrap().digest(), first);
    assert_eq!(cache.writes.load(Relaxed), 0);
}

struct Counting {
    entries: MemoryCache,
    writes: AtomicUsize,
}

impl Default for Counting {
    fn default() -> Self {
        Self { entries: MemoryCache::new(1 << 20), writes: 0.into() }
    }
}

impl Cache for Counting {
    fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.entries.read(name)
    }

    fn write(&self, name: String, bytes: Vec<u8>) -> ocellus::Result<()> {
        self.writes.fetch_add(1, Relaxed);
        self.entries.write(name, bytes)
    }

    fn list(&self, folder: &str) -> BTreeSet<String> {
        self.entries.list(folder)
    }
}
