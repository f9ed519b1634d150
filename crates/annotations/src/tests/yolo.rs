//! YOLO's rows, names and splits.

use test_support::{Folder, png, zipped};

use super::support::{Files, assert_has, folder, read, summary};

const ROW: &str = "1 0.35 0.35 0.5 0.5";
const NAMES: &str = "names: [dog, cat]";

/// The pictures for training and for the test, under these files.
fn splits(files: Files, path: &str) -> String {
    let rows = [("set/labels/monday/a.txt", ROW), ("set/labels/friday/b.txt", ROW)];
    let folder = folder("set/images/monday/a.png set/images/friday/b.png", &[&rows, files].concat());
    let clutter = ["set/", "images/", "monday/", "friday/", ".png", "[cat 4,3 20x15]"];
    clutter.iter().fold(summary(&folder, path), |text, part| text.replace(part, ""))
}

#[test]
fn a_row_may_be_written_in_many_ways() {
    let rows = [
        "1,0.35,0.35,0.5,0.5",
        "1, 0.35, 0.35, 0.5, 0.5,",
        "1\t0,35\t0,35\t0,5\t0,5",
        "1;0,35;0,35;0,5;0,5\n;;;;",
        "1.000e+00 .35 .35 .5 .5 0.93",
        "class x y w h\n\n# checked\n1 0.35 0.35 0.5 0.5",
        "Big Cat 2 0.35 0.35 0.5 0.5",
        "1 0.1 0.1 0.6 0.1 0.6 0.6 0.93",
        "1 0.35 0.35 0.5 0.5 0.9 0.9 2 0 0 0",
        "1 0.35 0.35 0.5 0.5 0.9 0.9 1",
    ];
    for row in rows {
        assert_eq!(
            read("a.png", &[("a.txt", row), ("obj.names", "dog\nbig cat 2")]),
            "a.png[big cat 2 4,3 20x15] |",
            "{row}"
        );
    }
    let pose = [
        ("a.txt", "1 0.35 0.35 0.5 0.5 0.9 0.9 0.8 0.8"),
        ("data.yaml", "kpt_shape: [2, 2]\nnames: [dog, cat]"),
    ];
    assert_eq!(read("a.png", &pose), "a.png[cat 4,3 20x15] |");
}

#[test]
fn a_row_that_cannot_be_used_is_named_with_its_cause() {
    for (row, cause) in [
        ("\n1 4 3 20 15", "line 2: the box is in pixels"),
        ("1 0.5 O.5 0.5 0.5", "line 1: `O.5` is not"),
        ("1 0.5", "line 1: the line is not"),
    ] {
        assert_has(
            &read("images/a.png", &[("labels/a.txt", row)]),
            &format!("no box can be used: labels/a.txt, {cause}"),
        );
    }
}

#[test]
fn settings_name_the_splits_from_any_machine() {
    let settings = [
        "train: images/monday\nval: images/friday",
        "train: ../images/monday\nval: ../images/friday/\ntest: ../test/images",
        "path: /content/drive/set\ntrain: [./images/monday]\nval: images/monday\ntest:\n- images/friday",
        "path: D:\\sets\\old\ntrain: D:\\sets\\old\\Images\\Monday\nvalidation: images\\friday\ntest:",
        "train: first.txt\nval: lists/second.txt",
        "train: images\nval: images/friday",
    ];
    for (settings, path) in itertools::iproduct!(settings, ["", "set/data.yaml"]) {
        let settings = format!("{settings}\n{NAMES}");
        let lists = [
            ("set/first.txt", "./images/monday/a.png\r\n"),
            ("set/lists/second.txt", "/home/me/friday/b.png"),
        ];
        assert_eq!(
            splits(&[&lists[..], &[("set/data.yaml", &settings)]].concat(), path),
            "a | b",
            "{settings}"
        );
    }
    assert_eq!(splits(&[("set/data.yaml", &format!("train: images\nval: images\n{NAMES}"))], ""), "b a |");
    let lost =
        splits(&[("set/data.yaml", &format!("train: images/monday\nval: images/sunday\n{NAMES}"))], "");
    assert_has(&lost, "data.yaml: the `val` pictures are not at sunday");
}

#[test]
fn settings_may_lie_apart_from_their_data() {
    let settings = format!("path: ../set\ntrain: images/monday\nval: images/friday\n{NAMES}");
    assert_eq!(splits(&[("config/pets.yaml", &settings)], "config/pets.yaml"), "a | b");
}

#[test]
fn darknets_lists_name_the_splits() {
    let files = [
        ("set/obj.names", "dog\ncat"),
        ("set/train.txt", "data/monday/a.png"),
        ("set/valid.txt", "data/friday/b.png"),
    ];
    assert_eq!(splits(&files, ""), "a | b");
}

#[test]
fn the_names_come_from_the_file_that_is_about_these_pictures() {
    let foreign = "train: ../coco128/images/train2017\nnames: [person, bicycle]";
    let cases: [Files; 5] = [
        &[("set/coco128.yaml", foreign), ("set/data.yaml", NAMES)],
        &[("set/coco128.yaml", foreign), ("set/labels/classes.txt", "dog\ncat")],
        &[("set/a.yaml", "names: [x, y]"), ("set/pets.yml", "train: images\nnames: {0: dog, 1: cat}")],
        &[("other/data.yaml", "names: [x, y]"), ("set/data.yaml", NAMES), ("set/env.yaml", "namespace: [")],
        &[("set/data.yaml", "nc: 1\nnc: 2 # two\nnames: ['dog',\n'cat']# which")],
    ];
    cases.iter().for_each(|files| assert_eq!(splits(files, ""), "b a |", "{files:?}"));
    let rivals = [("set/a.yaml", "names: [x, y]"), ("set/b.yaml", NAMES)];
    assert_has(&splits(&rivals, ""), "a.yaml and b.yaml give the classes different names");
    assert_eq!(splits(&rivals, "set/b.yaml"), "b a |");
}

#[test]
fn yaml_that_could_exhaust_the_parser_is_refused() {
    let cases = [
        (format!("a: &a [x, x]\nnames: [{}]", "*a, ".repeat(9)), "more than 8 aliases"),
        (format!("names: {}", "[".repeat(10_000)), "more than 2000 brackets"),
        (format!("names:\n{}x", "- ".repeat(10_000)), "recursion limit"),
        (format!("names: []\n{}", "#".repeat(1 << 20)), "more than 1048576 bytes"),
    ];
    cases.iter().for_each(|(yaml, cause)| assert_has(&splits(&[("set/data.yaml", yaml)], ""), cause));
}

#[test]
fn masks_beside_the_pictures_are_passed_over() {
    for pictures in ["images", "photos/images"] {
        let found = read(&format!("{pictures}/a.png masks/a.png"), &[("labels/a.txt", ROW)]);
        assert_eq!(found, format!("{pictures}/a.png[1 4,3 20x15] |"));
    }
}

#[test]
fn yolo_trees_give_splits_and_backgrounds_even_in_a_zip() {
    let folder = Folder::of("");
    let files = [
        ("set/classes.txt", b"dog\r\ncat\r\n".to_vec()),
        ("set/images/train/a.png", png(1)),
        ("set/images/train/none.png", png(2)),
        ("set/images/val/a.png", png(3)),
        ("set/labels/train/a.txt", b"1 0.5 0.5 1.001 1.001".to_vec()),
        ("set/labels/val/a.txt", b"0 0.25 0.5 0.5 1".to_vec()),
    ];
    folder.write("set.zip", zipped(&files));
    let expected = "set/images/train/a.png[cat 0,0 40x30] set/images/train/none.png[] | set/images/val/a.png[dog 0,0 20x30]";
    assert_eq!(summary(&folder, "set.zip"), expected);
}

#[test]
fn doubtful_labels_are_reported() {
    let folder = Folder::of("a.png");
    folder.write("a.txt", "0 0.5 0.5 0.5 0.5\r1 0.5 0.5 0.5 0.5\r");
    let cases = [
        ("names: [Cat, cat]", "`Cat` and `cat` look alike"),
        ("names: [cat]", "a.txt, line 2: class 1 has no name"),
        ("names: [cat", "data.yaml: the YAML is broken"),
        ("names: cat", "data.yaml: `names` is not"),
    ];
    for (yaml, remark) in cases {
        folder.write("data.yaml", yaml);
        assert!(summary(&folder, "").contains(remark), "{}", summary(&folder, ""));
    }
}
