//! What holds for a set of boxes in any format.

use insta::assert_snapshot;
use ocellus_dataset::spreadsheet_text;
use test_support::Folder;

use super::support::{Files, assert_has, folder, read, summary};
use crate::{holds_boxes, open_classes, read_boxes};

const ROW: &str = "0 0.35 0.35 0.5 0.5";

#[test]
fn odd_boxes_are_reported_and_the_rest_kept() {
    let folder = Folder::of("a.png b.png");
    let rows = [
        "a.png,cat,30,20,20,20,1",
        "a.png,cat,1,1,9,9",
        "a.png,cat,1,1,9,9",
        "a.png,cat,50,1,9,9",
        "a.png,cat,1,1,0,9",
        "a.png,cat,one,1,9,9",
        "b.png,,,,,",
        "gone.png,cat,1,1,9,9",
    ];
    folder.write("test.csv", format!("image,label,x,y,width,height,difficult\n{}", rows.join("\n")));
    assert_snapshot!(summary(&folder, "test.csv"));
    assert_eq!(read_boxes(&folder.join("test.csv")).unwrap().dataset.skipped[0].path, "gone.png");
}

#[test]
fn a_picture_whose_boxes_cannot_be_read_is_no_background() {
    let voc = "<annotation><filename>d.png</filename><object><polygon><pt x='1' y='1'/></polygon></object></annotation>";
    let folder = folder(
        "a.png b.png c.png d.png e.png",
        &[("a.txt", ROW), ("b.txt", "0 14 10 20 15"), ("d.xml", voc), ("f.txt", ROW)],
    );
    folder.write("c.txt", b"\xe9crou 0.5 0.5 0.5 0.5");
    assert_snapshot!(summary(&folder, ""), @r"
    a.png[0 4,3 20x15] e.png[] |
    c.txt: line 1 is not UTF-8 text; left out; save the file with the encoding UTF-8
    b.txt, line 1: the box is in pixels, not in shares of the picture; left out; write its middle and its size, divided by the picture's width and height
    d.png: its boxes are in another format than the others'; left out
    ");
}

#[test]
fn a_file_whose_picture_is_missing_does_not_take_a_namesake() {
    let found =
        read("images/val/a.png", &[("labels/val/a.txt", ROW), ("labels/train/a.txt", "0 0.5 0.5 1 1")]);
    assert_has(&found, "images/val/a.png[0 4,3 20x15] |\nlabels/train/a.txt: its own picture is missing");
}

#[test]
fn boxes_in_place_of_classes_are_refused_with_the_command() {
    let check = |pictures, files: Files, is_refused| {
        let folder = folder(pictures, files);
        let error = open_classes(folder.root()).err().map(|error| folder.scrub(error));
        assert_eq!(
            error.is_some_and(|it| it.contains("`ocellus train --boxes DATA`")),
            is_refused,
            "{pictures}"
        );
        holds_boxes(folder.root())
    };
    assert!(check("a.png", &[("a.txt", ROW)], true));
    assert!(check("images/a.png", &[("labels/a.txt", "0 14 10 20 15")], true));
    assert!(check("images/monday/a.png images/friday/b.png", &[("labels/monday/a.txt", ROW)], true));
    assert!(check("cat/a.png dog/b.png", &[("cat/a.txt", ROW)], false));
    assert!(check("images/cat/a.png images/dog/b.png", &[("labels/cat/a.txt", "cat 0.5 0.5 1 1")], false));
    let others = [
        ("boxes.txt", "1 60 27 325 304"),
        ("about.json", "{"),
        ("images/cat/a.txt", "a cat"),
        ("x.xml", "<a"),
    ];
    assert!(!check("images/cat/a.png images/dog/b.png", &others, false));
}

#[test]
fn formulas_stay_text() {
    assert_eq!(
        ["=1+1", "@cat", "'=x", "-1", "cat"].map(spreadsheet_text),
        ["'=1+1", "'@cat", "''=x", "-1", "cat"]
    );
}
