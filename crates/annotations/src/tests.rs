use insta::assert_snapshot;
use itertools::Itertools;
use ocellus_core::{Detection, Rect, Sample, Shape};
use ocellus_dataset::spreadsheet_text;
use proptest::prelude::*;

use crate::{Detections, detections_to_coco, detections_to_csv, holds_boxes, read_boxes, write_voc};
use test_support::{Folder, jpeg, png, scene, with_orientation, zipped};

/// The same box, `cat 4,3 20x15` in `a.png` of 40 x 30, in every format.
const FORMATS: [(&str, &str); 8] = [
    ("boxes.csv", "image,label,x,y,width,height\r\nC:\\photos\\a.png,cat,4,3,20,15\r\n"),
    ("boxes.csv", "filename;width;height;class;xmin;ymin;xmax;ymax\na.png;40;30;cat;4,0;3;24;18\n"),
    (
        "a.xml",
        "<annotation><filename>old.png</filename><object><name>cat</name><part><bndbox/></part><bndbox><xmin>5.0</xmin><ymin>4</ymin><xmax>24</xmax><ymax>18</ymax></bndbox></object></annotation>",
    ),
    (
        "set.xml",
        "<?xml version='1.0' encoding='ISO-8859-1'?><dataset><images><image file='a.png'><box top='3' left='4' width='20' height='15'><label>cat</label></box></image></images></dataset>",
    ),
    (
        "annotations/set.json",
        r#"{"images":[{"id":0,"file_name":"a.png"}],"categories":[{"id":0,"name":"cat"}],"annotations":[{"image_id":0,"category_id":0,"bbox":[4,3,20,15]}]}"#,
    ),
    ("labels/a.txt", "1 0.35 0.35 0.5 0.5\r\n\r\n"),
    ("a.txt", "1 0.1 0.1 0.6 0.1 0.6 0.6\n"),
    ("info.dat", "a.png 1 4 3 20 15\n"),
];

/// The training samples, the test samples and then a line for each suspect; or the error.
fn summary(folder: &Folder, path: &str) -> String {
    let set = match read_boxes(&folder.join(path)) {
        Ok(set) => set,
        Err(error) => return folder.scrub(error),
    };
    let sample = |sample: &Sample| {
        let boxes = sample.boxes.iter().map(|annotation| {
            let (Rect { x, y, width, height }, label) =
                (annotation.rect, &set.dataset.classes[annotation.class.index()]);
            format!(
                "{label}{} {x:.0},{y:.0} {width:.0}x{height:.0}",
                if annotation.ignored { "?" } else { "" }
            )
        });
        format!("{}[{}]", sample.path, boxes.format("; "))
    };
    let splits = [&set.dataset.train, &set.dataset.test].map(|samples| samples.iter().map(sample).join(" "));
    [splits.join(" | ").trim().to_owned()]
        .into_iter()
        .chain(set.suspects.iter().map(ToString::to_string))
        .join("\n")
}

#[test]
fn every_format_gives_the_same_box() {
    for (file, text) in FORMATS {
        let folder = Folder::of("a.png");
        folder.write("data.yaml", "nc: 2\nnames: ['dog', 'cat']\n");
        assert!(!holds_boxes(folder.root()));
        folder.write(file, text);
        assert!(holds_boxes(folder.root()), "{file}");
        assert_eq!(summary(&folder, "").replace("object", "cat"), "a.png[cat 4,3 20x15] |", "{file}");
        assert!(file.ends_with(".txt") || summary(&folder, file).contains(" 4,3 20x15]"), "{file}");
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
fn boxes_drawn_on_stored_pixels_turn_with_the_picture() {
    for (orientation, stated, expected) in
        [(6, [30, 40], "4,3 20x15"), (6, [40, 30], "12,4 15x20"), (8, [40, 30], "3,16 15x20")]
    {
        let folder = Folder::of("");
        folder.write("a.jpg", with_orientation(&jpeg(&scene(0, 40, 30), 90), orientation));
        let size = format!("a.jpg\",\"width\":{},\"height\":\"{}", stated[0], stated[1]);
        folder.write("set.json", FORMATS[4].1.replace("a.png", &size));
        assert_eq!(summary(&folder, "set.json"), format!("a.jpg[cat {expected}] |"));
    }
}

#[test]
fn written_detections_read_back() {
    let folder = Folder::of("photos/a.png");
    let found = vec![Detection {
        label: "=<cat>,".into(),
        rect: Rect { x: 4.0, y: 3.0, width: 20.0, height: 15.0 },
        score: 0.5,
    }];
    let pictures = [Detections {
        path: folder.join("photos/a.png").display().to_string(),
        shape: Shape::rgb(40, 30),
        found,
    }];
    folder.write("out/found.csv", detections_to_csv(&pictures));
    folder.write(
        "out/found.json",
        detections_to_coco(
            &pictures,
            &pictures.iter().flat_map(|it| &it.found).map(|it| &*it.label).unique().collect_vec(),
        ),
    );
    (0..2).for_each(|_| write_voc(&pictures, &folder.join("voc")).unwrap());
    for path in ["out/found.csv", "out/found.json", "voc"] {
        assert_eq!(summary(&folder, path), "../photos/a.png[=<cat>, 4,3 20x15] |");
    }
    let written = std::fs::read_to_string(folder.join("voc/a.xml")).unwrap();
    for theirs in [&written.replacen("<xmin>", "<xmin>1", 1), FORMATS[2].1] {
        folder.write("voc/a.xml", theirs);
        assert!(
            write_voc(&pictures, &folder.join("voc"))
                .unwrap_err()
                .cause
                .contains("a person made or corrected")
        );
        assert_eq!(std::fs::read_to_string(folder.join("voc/a.xml")).unwrap(), theirs);
    }
}

#[test]
fn doubtful_labels_are_reported() {
    let folder = Folder::of("a.png");
    folder.write("a.txt", "0 0.5 0.5 0.5 0.5\r1 0.5 0.5 0.5 0.5\r");
    let cases = [
        ("names: [Cat, cat]", "`Cat` and `cat` look alike"),
        ("names: [cat]", "a.txt, line 2: class 1 has no name"),
        ("names: [cat", "data.yaml: `names` is not"),
    ];
    for (yaml, remark) in cases {
        folder.write("data.yaml", yaml);
        assert!(summary(&folder, "").contains(remark), "{}", summary(&folder, ""));
    }
}

#[test]
fn formulas_stay_text() {
    assert_eq!(
        ["=1+1", "@cat", "'=x", "-1", "cat"].map(spreadsheet_text),
        ["'=1+1", "'@cat", "''=x", "-1", "cat"]
    );
}

proptest! {
    #[test]
    fn a_damaged_box_file_gives_an_error_or_boxes_inside_the_picture(
        (file, text) in prop::sample::select(&FORMATS[..]),
        place: prop::sample::Index,
        (removed, inserted) in (0..4_usize, r#"[-0-9e.,;<>/"\[\] \n]{0,4}|1e38|NaN"#),
    ) {
        let (folder, start) = (Folder::of("a.png"), place.index(text.len()));
        folder.write(file, [&text[..start], &inserted, &text[text.len().min(start + removed)..]].concat());
        for sample in read_boxes(folder.root()).iter().flat_map(|set| &set.dataset.train) {
            for Rect { x, y, width, height } in sample.boxes.iter().map(|annotation| annotation.rect) {
                prop_assert!(x >= 0.0 && y >= 0.0 && x + width <= 40.01 && y + height <= 30.01 && width >= 1.0);
            }
        }
    }
}
