//! The detector on a network, for which a tiny one with random weights stands in.

use std::fs;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ocellus::artifact::{Cache, MemoryCache};
use ocellus::core::{Error, Picture, Rect, Shape, generator, parse_value};
use ocellus::data::encode_png;
use ocellus::train::{Context, DetectionData, DetectorPlan, FeatureSets, ObjectDetection, Task};
use ocellus::{Result, Sought};
use rand::RngExt;
use serde_json::{Value, json};

use crate::pretrained::tiny;
use crate::project::Project;

const COLOURS: [(&str, [u8; 3]); 2] = [("red", [220, 30, 30]), ("blue", [30, 30, 220])];
const HEADER: &str = "image,label,x,y,width,height\n";

/// A box of each colour in each of `rows` rows of 32 pixels, on noise.
fn scene(seed: u64, rows: usize) -> (Picture, Vec<(&'static str, Rect)>) {
    let (mut random, mut boxes) = (generator(seed, "scene", 0), Vec::new());
    let mut pixels: Vec<[u8; 3]> = (0..64 * 32 * rows).map(|_| [random.random_range(100..140); 3]).collect();
    for (row, side) in (0..rows).flat_map(|row| [(row, 0), (row, 1)]) {
        let (label, colour) = COLOURS[(side + row + seed as usize) % 2];
        let [width, height] = [(); 2].map(|()| random.random_range(9..20));
        let (x, y) =
            (32 * side + random.random_range(1..31 - width), 32 * row + random.random_range(1..31 - height));
        (y..y + height).for_each(|y| pixels[64 * y + x..][..width].fill(colour));
        let [x, y, width, height] = [x, y, width, height].map(|it| it as f32);
        boxes.push((label, Rect { x, y, width, height }));
    }
    (Picture::from_bytes(Shape::rgb(64, 32 * rows), pixels.into_flattened()), boxes)
}

fn add_scenes(project: &Project, file: &str, seeds: std::ops::Range<u64>) {
    let mut rows = fs::read_to_string(project.path(file)).unwrap_or(HEADER.into());
    for seed in seeds {
        let ((picture, boxes), path) =
            (scene(seed, 1), format!("{}/{seed}.png", file.trim_end_matches(".csv")));
        project.write(&path, encode_png(&picture));
        rows.extend(boxes.iter().map(|(label, Rect { x, y, width, height })| {
            format!("{path},{label},{x},{y},{width},{height}\n")
        }));
    }
    project.write(file, rows);
}

pub fn with_scenes(steps: usize) -> Project {
    let project = Project::new(&format!(
        "[detectors.colours]\nboxes = 'train.csv'\ntest = 'test.csv'\ngroup = 'none'\nnetwork.model = {:?}\n\
         head = {{ size = 45, views = 2, steps = {steps} }}",
        tiny()
    ));
    add_scenes(&project, "train.csv", 0..30);
    add_scenes(&project, "test.csv", 30..36);
    project
}

#[test]
fn the_parts_of_the_networks_pass_leave_no_map_to_the_run() {
    let project = with_scenes(10);
    assert_eq!(project.run_parts("detector:colours"), 5);
    let maps = project.files(".ocellus/maps");
    project.run("");
    assert!(maps.len() > 60 && project.files(".ocellus/maps") == maps);
}

#[test]
fn one_head_finds_both_labels_tightly_and_in_tiles_too() {
    let project = with_scenes(150);
    let printed = project.ok("run study.toml --out out");
    assert!(printed.contains("mAP50-95") && printed.contains("blue"), "{printed}");
    let results = project.json("out/results.json")["detectors"]["colours"].take();
    assert!(
        results["test"]["map50"].as_f64() > Some(0.99) && results["test"]["map50_95"].as_f64() > Some(0.6),
        "{results}"
    );
    assert_eq!((&results["test"]["found"], &results["test"]["false_alarms"]), (&12.into(), &0.into()));
    assert!(results["held_out"]["map50"].as_f64() > Some(0.9));
    assert!(
        ["True boxes in green", "Badly placed", "Confusion"]
            .iter()
            .all(|it| project.read("out/report.md").contains(it))
    );
    project.ok("evaluate out/models/colours.ocellus test.csv --out again --group none");
    assert_eq!(project.json("again/results.json")["detectors"]["colours"]["test"], results["test"]);

    // A least size of one patch leaves a picture as large as it is, which here takes several tiles.
    let (detector, (picture, boxes)) =
        (ocellus::load_detector(project.path("out/models/colours.ocellus")).unwrap(), scene(99, 30));
    let found = detector.detect(&picture, Sought { min_size: Some(4.0), ..Sought::default() }).unwrap();
    let is_found =
        |(label, rect): &&(&str, Rect)| found.iter().any(|it| it.label == *label && it.rect.iou(*rect) > 0.5);
    assert!(boxes.iter().filter(is_found).count() >= 55 && found.len() <= 62, "{}", found.len());
    for shape in [Shape::gray(1, 1), Shape::gray(2000, 1), Shape::rgb(3, 900)] {
        assert!(
            detector.detect(Picture::from_bytes(shape, vec![120; shape.values()]), Sought::default()).is_ok()
        );
    }
}

#[test]
fn a_head_is_the_same_on_any_threads_and_new_pictures_cost_only_their_own_maps() {
    let project = with_scenes(10);
    let model = |options: &str| {
        project.run(options);
        fs::read(project.path("out/models/colours.ocellus")).unwrap()
    };
    assert!(
        model("--threads 1 --set detectors.colours.head.held_out=0")
            == model("--threads 3 --store other --set detectors.colours.head.held_out=0")
    );
    let before = project.files(".ocellus/maps").len();
    add_scenes(&project, "train.csv", 40..43);
    project.run("--set detectors.colours.head.held_out=0");
    assert_eq!((before, project.files(".ocellus/maps").len()), (2 * 36, 2 * 39));
}

/// A store that is full at its second checkpoint, and loses every second map that it is asked for.
#[derive(Default)]
struct Faulty {
    entries: MemoryCache,
    checkpoints: AtomicUsize,
    reads: AtomicUsize,
}

impl Cache for Faulty {
    fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.entries
            .read(name)
            .filter(|_| !name.starts_with("maps") || self.reads.fetch_add(1, Relaxed).is_multiple_of(2))
    }

    fn write(&self, name: String, bytes: Vec<u8>) -> Result<()> {
        let is_full = name.starts_with("checkpoint") && self.checkpoints.fetch_add(1, Relaxed) == 1;
        if is_full { Err(Error::new("the disk is full")) } else { self.entries.write(name, bytes) }
    }

    fn list(&self, folder: &str) -> std::collections::BTreeSet<String> {
        self.entries.list(folder)
    }
}

#[test]
fn training_resumes_from_its_checkpoint_and_outlives_lost_maps() {
    let (project, registry) = (with_scenes(0), &ocellus::registry());
    let settings =
        json!({ "boxes": "", "network": { "model": tiny() }, "head": { "size": 32, "steps": 105 } });
    let plan =
        &DetectorPlan::new(&parse_value(&settings).unwrap(), &FeatureSets::default(), registry, 0).unwrap();
    let (sound, faulty) = (MemoryCache::default(), Faulty::default());
    let data =
        &DetectionData::open([Some(project.path("train.csv")), None, None, None], Default::default(), &sound)
            .unwrap();
    let fit = |cache| {
        ObjectDetection { plan, data, context: Context { registry, cache, seed: 0, budget: usize::MAX } }
            .fit()
    };
    assert!(fit(&faulty).is_err());
    assert!(fit(&faulty).unwrap().file == fit(&sound).unwrap().file);
    assert_eq!(faulty.checkpoints.load(Relaxed), 3);
}

#[test]
fn train_takes_the_network_for_boxes_and_the_cascade_without_one() {
    let project = with_scenes(0);
    for name in ["config.json", "preprocessor_config.json", "model.safetensors"] {
        project.write(&format!("net/{name}"), fs::read(tiny().join(name)).unwrap());
    }
    project.write("few.csv", project.read("train.csv").lines().take(9).collect::<Vec<_>>().join("\n"));
    project.ok("train --boxes few.csv --pretrained=net --effort quick");
    assert!(project.read("runs/few/pipeline.toml").contains("[detectors.few.head]"));
    assert!(
        project.ok("train --boxes few.csv --effort quick").contains("Trained without the pretrained network")
    );
    assert!(project.read("runs/few/pipeline.toml").contains("[detectors.few.scanner]"));
    project.edit("steps = 0 }", "steps = 10 }\nscanner = { family = 'cascade', features = 'none' }");
    assert!(project.fails("run study.toml").contains("either a `network` or a `scanner`"));
}

#[test]
fn counts_and_coco_ids_do_not_depend_on_what_is_found() {
    let project = with_scenes(100);
    project.run("");
    project.draw("test/empty.png", 45, |_| 120);
    let detect = |options: &str| {
        project.ok(&format!("detect out/models/colours.ocellus test/empty.png test/30.png {options}"))
    };
    let json = |options| serde_json::from_str::<Value>(&detect(options)).unwrap();
    assert_eq!(detect("--counts"), "image,blue,red\ntest/empty.png,0,0\ntest/30.png,1,1\n");
    assert_eq!(json("--counts --format json")[0], json!({ "image": "test/empty.png", "blue": 0, "red": 0 }));
    assert_eq!(json("--format coco --threshold 1")["categories"], json("--format coco")["categories"]);

    let ids = |results: Value| {
        let mut ids: Vec<_> = results
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{} {}", it["image_id"], it["category_id"]))
            .collect();
        ids.sort();
        ids
    };
    assert_eq!(ids(json("--format coco-results")), ids(json("--format coco")["annotations"].take()));
    let images = json!([{ "id": 7, "file_name": "other/30.png" }, { "id": 8, "file_name": "TEST\\30.png" }, { "id": 9, "file_name": "empty.png" }]);
    let categories =
        json!([{ "id": 0, "name": "red" }, { "id": 5, "name": "Blue" }, { "id": 6, "name": "red" }]);
    let given = json!({ "images": images, "categories": categories, "annotations": [{ "category_id": 6 }] });
    project.write("given.json", format!("\u{feff}{given:#}").replace('\n', "\r\n"));
    assert_eq!(ids(json("--format coco-results --coco given.json")), ["8 5", "8 6"]);
    let error = project
        .fails("detect out/models/colours.ocellus test/31.png --format coco-results --coco given.json");
    assert!(error.contains("31.png") && error.contains("has no image of this name"), "{error}");
    assert!(
        project
            .fails("detect out/models/colours.ocellus test --counts --format coco")
            .contains("--counts is for")
    );
}
