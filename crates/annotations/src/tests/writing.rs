//! Boxes through each writer and back.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use itertools::Itertools;
use ocellus_core::{Detection, Rect, Shape};
use ocellus_dataset::{Split, names, to_csv};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use test_support::{Folder, png};

use super::support::{assert_has, folder, summary};
use crate::collect::records;
use crate::scope::Scope;
use crate::validate::validate;
use crate::{
    Conversion, Detections, Loss, Target, detections_to_coco, detections_to_csv, write_labelme, write_voc,
    write_yolo,
};

const TARGETS: [Target; 4] = [Target::Csv, Target::Coco, Target::Voc, Target::Yolo];
const LABELS: [&str; 8] = ["cat", "no", "007", "=1+1", "a, \"b\": #c", "<é&猫>", "- [x]", "'"];
const LABEL: &str = "=<cat>,";

/// A label, a box in quarters of a pixel, and whether it is difficult.
type Object = (String, [i32; 4], bool);
/// By the picture's bytes, since its name may change.
type Set = BTreeMap<Vec<u8>, (Option<Split>, Vec<Object>)>;

fn read_back(path: &Path) -> Set {
    let (scope, mut suspects) = (Scope::open(path).unwrap(), Vec::new());
    let records = records(&scope, &mut suspects).unwrap().into_iter();
    let records =
        records.map(|it| validate(it, Shape::rgb(40, 30), &scope.source, &mut suspects)).collect_vec();
    assert_eq!(suspects, []);
    let quarters = |Rect { x, y, width, height }| [x, y, width, height].map(|it| (4.0 * it).round() as i32);
    let set = records.into_iter().map(|record| {
        let objects = record.boxes.iter().map(|it| (it.label.to_string(), quarters(it.rect), it.ignored));
        (scope.source.read(&record.picture).unwrap(), (record.split, objects.collect()))
    });
    set.collect()
}

fn objects() -> impl Strategy<Value = Vec<Object>> {
    let object = (prop::sample::select(&LABELS[..]), [0..80, 0..60, 20..80, 20..60], any::<bool>());
    let distinct = |objects: Vec<(&str, _, _)>| {
        objects.into_iter().unique_by(|it| it.0).map(|it| (it.0.into(), it.1, it.2)).collect()
    };
    prop::collection::vec(object, 0..4).prop_map(distinct)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), cases: 128, ..Default::default() })]

    #[test]
    fn a_conversion_keeps_all_that_its_format_can(
        pictures in prop::collection::vec((0..3_usize, objects()), 1..7),
        has_splits: bool,
    ) {
        let (folder, mut set) = (Folder::of(""), Set::new());
        let mut rows = vec!["image,label,x,y,width,height,split,difficult".split(',').map(String::from).collect_vec()];
        for (number, (split, objects)) in (0..).zip(pictures) {
            let split = has_splits.then_some([Split::Train, Split::Validation, Split::Test][split]);
            let path = format!("{number}/{}.png", ["a", "A", "classes", "b.c d"][number as usize % 4]);
            folder.write(&format!("in/{path}"), png(number));
            let cells = objects.iter().map(|(label, numbers, is_difficult)| {
                (label.clone(), numbers.map(|it| (it as f32 / 4.0).to_string()), is_difficult.to_string())
            });
            for (label, numbers, mark) in cells.pad_using(1, |_| Default::default()) {
                rows.push([&[path.clone(), label], &numbers[..], &[split.map_or("", Split::name).into(), mark]].concat());
            }
            set.insert(png(number), (split, objects));
        }
        prop_assume!(set.values().any(|(_, objects)| !objects.is_empty()));
        folder.write("in/boxes.csv", to_csv(rows));
        let has = |split| set.values().any(|it| it.0 == Some(split));
        for target in TARGETS {
            let out = folder.join(&format!("{target:?}"));
            Conversion::open(&folder.join("in")).unwrap().write(target, &out).unwrap();
            let mut expected = set.clone();
            for (split, objects) in expected.values_mut() {
                if target == Target::Csv && has(Split::Train) && !has(Split::Test) {
                    *split = split.map(|split| split.settled(false));
                }
                for (_, [x, y, width, height], is_difficult) in objects {
                    *is_difficult &= target != Target::Yolo;
                    if target == Target::Voc {
                        let [left, top, right, bottom] = [*x, *y, *x + *width, *y + *height].map(|it| (it + 2) / 4 * 4);
                        [*x, *y, *width, *height] = [left, top, right - left, bottom - top];
                    }
                }
            }
            prop_assert_eq!(read_back(&out).into_values().collect_vec(), expected.into_values().collect_vec(), "{:?}", target);
        }
    }

    #[test]
    fn written_detections_read_back(found in prop::collection::vec(objects(), 1..4)) {
        let (folder, mut set) = (Folder::of(""), Set::new());
        let detection = |(label, numbers, _): &Object| {
            let [x, y, width, height] = numbers.map(|it| (it / 4) as f32);
            Detection { label: label.clone(), rect: Rect { x, y, width, height }, score: 0.5 }
        };
        let pictures = (0..).zip(found).map(|(number, objects)| {
            let path = format!("photos/{number}/a.png");
            folder.write(&path, png(number));
            let whole = objects.iter().map(|it| (it.0.clone(), it.1.map(|it| it / 4 * 4), false));
            set.insert(png(number), (None, whole.collect()));
            let (path, found) = (folder.join(&path).display().to_string(), objects.iter().map(detection).collect());
            Detections { path, shape: Shape::rgb(40, 30), found }
        });
        let pictures = pictures.collect_vec();
        prop_assume!(set.values().all(|(_, objects)| !objects.is_empty()));
        folder.write("out/found.csv", detections_to_csv(&pictures));
        folder.write("out/found.json", detections_to_coco(&pictures, &LABELS));
        write_voc(&pictures, &folder.join("voc")).unwrap();
        write_labelme(&pictures, &folder.join("labelme")).unwrap();
        write_yolo(&pictures, &LABELS, &folder.join("photos")).unwrap();
        for path in ["out/found.csv", "out/found.json", "voc", "labelme", "photos"] {
            prop_assert!(read_back(&folder.join(path)) == set, "{}: {}", path, summary(&folder, path));
        }
    }
}

#[test]
fn a_conversion_says_what_it_cannot_keep() {
    let table = "image,x,y,width,height,difficult,group\nx/a.png,1.5,1,9,9,1,day\ny/a.png,1,1,9,9,0,day";
    let folder = folder("in/x/a.png in/y/a.png", &[("in/boxes.csv", table)]);
    let losses = TARGETS.map(|target| {
        let losses =
            Conversion::open(&folder.join("in")).unwrap().write(target, &folder.join(&format!("{target:?}")));
        losses.unwrap().iter().map(Loss::to_string).join("\n")
    });
    insta::assert_snapshot!(losses.join("\n\n"));
}

#[test]
fn a_conversion_writes_nothing_if_a_file_is_in_its_way() {
    let folder = folder("in/a.png in/b.png", &[("in/a.txt", "0 0.5 0.5 1 1")]);
    let convert = || Conversion::open(&folder.join("in")).unwrap().write(Target::Yolo, &folder.join("out"));
    assert!(convert().is_ok() && convert().is_ok());
    fs::remove_file(folder.join("out/images/a.png")).unwrap();
    folder.write("out/labels/b.txt", "mine");
    assert_has(
        &folder.scrub(convert().unwrap_err()),
        "out/labels/b.txt: the file exists with another content",
    );
    assert!(!folder.join("out/images/a.png").exists());
    assert_eq!(fs::read(folder.join("out/labels/b.txt")).unwrap(), b"mine");
}

#[test]
fn detections_replace_only_their_own_uncorrected_files() {
    let folder = Folder::of("a.png");
    let write = |file: &str, x, label: &str| {
        let found = vec![Detection {
            label: label.into(),
            rect: Rect { x, y: 3.0, width: 20.0, height: 15.0 },
            score: 0.5,
        }];
        let pictures = [Detections {
            path: folder.join("a.png").display().to_string(),
            shape: Shape::rgb(40, 30),
            found,
        }];
        match names::extension(file).as_str() {
            "xml" => write_voc(&pictures, folder.root()),
            "json" => write_labelme(&pictures, folder.root()),
            _ => write_yolo(&pictures, &[label], folder.root()),
        }
        .map(|()| fs::read_to_string(folder.join(file)).unwrap())
    };
    for file in ["a.xml", "a.json", "a.txt"] {
        let [first, second] = [1.0, 2.0].map(|x| write(file, x, LABEL).unwrap());
        assert_ne!(first, second);
        let corrected = second + " ";
        folder.write(file, &corrected);
        assert_has(&write(file, 3.0, LABEL).unwrap_err().cause, "a person made or corrected");
        assert_eq!(fs::read_to_string(folder.join(file)).unwrap(), corrected);
    }
    assert_has(
        &write("a.txt", 1.0, "dog").unwrap_err().cause,
        "classes.txt: the file exists with another content",
    );
}
