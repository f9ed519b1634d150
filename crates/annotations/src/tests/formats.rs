//! Each format, as its tools write it.

use ocellus_core::Rect;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use test_support::{Folder, jpeg, scene, with_orientation};

use super::support::{assert_has, folder, read, summary};
use crate::{holds_boxes, read_boxes};

/// The same box, `cat 4,3 20x15` in `a.png` of 40 x 30, in every format.
const FORMATS: &[(&str, &str)] = &[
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
    (
        "a.xml",
        "<annotation><object><name>cat</name><polygon><pt><x>4</x><y>3</y></pt><pt><x>24</x><y>18</y></pt></polygon></object></annotation>",
    ),
    (
        "annotations.xml",
        r#"<annotations><image name="a.png"><box label="cat" xtl="4" ytl="3" xbr="24" ybr="18"/><tag label="day"/></image></annotations>"#,
    ),
    (
        "a.json",
        r#"{"shapes":[{"label":"cat","points":[[24,3],[4,18]],"shape_type":"rectangle"}],"imagePath":"..\\old\\b.png"}"#,
    ),
    (
        "tasks.json",
        r#"[{"data":{"img":"/data/upload/1/0a1b2c3d-a.png"},"annotations":[{"result":[{"value":{"x":10,"y":10,"width":50,"height":50,"rectanglelabels":["cat"]}}]}]}]"#,
    ),
    (
        "min.json",
        r#"[{"image":"https://host/%61.png?key=1","id":1,"annotation_id":1,"box":[{"x":10,"y":10,"width":50,"height":50,"rectanglelabels":["cat"],"original_width":40,"original_height":30}]}]"#,
    ),
    (
        "via1.json",
        r#"{"a.png9":{"filename":"a.png","regions":{"0":{"shape_attributes":{"name":"polygon","all_points_x":[4,24,9],"all_points_y":[3,9,18]},"region_attributes":{"animal":"cat"}}}}}"#,
    ),
    (
        "via2.json",
        r#"{"_via_settings":{},"_via_img_metadata":{"a.png9":{"filename":"a.png","regions":[{"shape_attributes":{"name":"rect","x":4,"y":3,"width":20,"height":15},"region_attributes":{"note":"odd","Class":{"cat":true}}}]}}}"#,
    ),
    (
        "via.csv",
        "#filename,file_size,region_shape_attributes,region_attributes\na.png,9,\"{\"\"name\"\":\"\"ellipse\"\",\"\"cx\"\":14,\"\"cy\"\":10.5,\"\"rx\"\":7.5,\"\"ry\"\":10,\"\"theta\"\":1.5708}\",\"{\"\"kind\"\":\"\"cat\"\"}\"\n",
    ),
    (
        "via3.json",
        r#"{"attribute":{"1":{"aname":"animal","options":{"0":"cat"}}},"file":{"7":{"fname":"a.png"}},"view":{"2":{"fid_list":[7]}},"metadata":{"2_a":{"vid":"2","xy":[2,4,3,20,15],"av":{"1":"0"}},"2_b":{"vid":"2","xy":[],"av":{}}}}"#,
    ),
    (
        "tasks.csv",
        r#"annotation_id,id,label,scan
1,1,"[{""x"": 10, ""y"": 10, ""width"": 50, ""height"": 50, ""rectanglelabels"": [""cat""], ""original_width"": 40, ""original_height"": 30}]",/data/upload/1/0a1b2c3d-a.png
"#,
    ),
    (
        "two-controls.json",
        r#"[{"ocr":"a.png","box":[{"x":10,"y":10,"width":50,"height":50,"original_width":40}],"label":[{"x":10,"y":10,"width":50,"height":50,"labels":["cat"],"original_width":40}]}]"#,
    ),
    (
        "_annotations.createml.json",
        r#"[{"image":"a.png","annotations":[{"label":"cat","coordinates":{"x":14,"y":10.5,"width":20,"height":15}}]}]"#,
    ),
];

#[test]
fn every_format_gives_the_same_box_however_it_was_saved() {
    let savings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}\r\n{}\r\n\r\n", text.replace("\r\n", "\n").replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for ((file, text), saved) in itertools::iproduct!(FORMATS, savings) {
        let folder = folder("a.png", &[("data.yaml", "nc: 2\nnames: ['dog', 'cat']\n")]);
        assert!(!holds_boxes(folder.root()));
        folder.write(file, saved(text));
        assert!(holds_boxes(folder.root()), "{file}");
        assert_eq!(summary(&folder, "").replace("object", "cat"), "a.png[cat 4,3 20x15] |", "{file}");
        assert!(file.ends_with(".txt") || summary(&folder, file).contains(" 4,3 20x15]"), "{file}");
    }
}

#[test]
fn letter_case_in_the_names_of_files_changes_nothing() {
    for (file, text) in FORMATS {
        let found = read("A.PNG", &[("DATA.YAML", "Names: [dog, cat]"), (&file.to_uppercase(), text)]);
        assert_eq!(found.replace("object", "cat"), "A.PNG[cat 4,3 20x15] |", "{file}");
    }
}

#[test]
fn a_broken_file_is_named_with_its_line() {
    for (file, text) in FORMATS.iter().filter(|(file, _)| file.ends_with(".json")) {
        let folder = folder("a.png", &[(file, &text[..text.len() - 2])]);
        assert!(holds_boxes(folder.root()), "{file}");
        assert_has(&summary(&folder, ""), &format!("{file}: the JSON is broken (EOF while parsing"));
    }
    assert_has(
        &read("a.png", &[("set.json", &format!("// ours\n{}", FORMATS[4].1))]),
        "set.json: the JSON is broken",
    );
    assert_has(
        &read("a.png", &[("a.xml", "<annotation>\n<object></annotation>")]),
        "a.xml: the XML is broken",
    );
}

#[test]
fn nesting_past_the_limits_is_refused() {
    assert_has(&read("a.png", &[("a.xml", &"<annotation>".repeat(100))]), "more than 64 nested levels");
    assert_has(
        &read("a.png", &[("a.json", &format!(r#"{{"shapes":{}"#, "[".repeat(100_000)))]),
        "recursion limit",
    );
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let cases: [(&str, &[u8], &str); 6] = [
        ("ISO-8859-1", b"\xe9crou", "[écrou "),
        ("ISO-8859-1", "écrou".as_bytes(), "[écrou "),
        ("gb2312", b"\xc3\xa8", "[猫 "),
        ("UTF-16", b"cat", "[cat "),
        ("UTF-8", b"\xe9crou", "a.xml: line 2 is not UTF-8"),
        ("Shift_JIS", b"\xff", "a.xml: the text is not Shift_JIS"),
    ];
    for (encoding, label, expected) in cases {
        let (folder, (before, after)) = (Folder::of("a.png"), FORMATS[2].1.split_once("cat").unwrap());
        let start = format!("<?xml version='1.0' encoding='{encoding}'?>\n{before}");
        folder.write("a.xml", [start.as_bytes(), label, after.as_bytes()].concat());
        assert_has(&summary(&folder, ""), expected);
    }
}

#[test]
fn image_sets_give_splits_under_any_of_their_names() {
    let voc = FORMATS[2].1;
    let files = [
        ("Annotations/a.xml", voc),
        ("Annotations/day/b.xml", voc),
        ("Annotations/c.xml", voc),
        ("ImageSets/Main/Train.txt", "a\r\n\r\n"),
        ("ImageSets/Main/Validation.txt", "day/B\n"),
        ("imagesets/main/Test.txt", "c.png"),
        ("ImageSets/Main/cat_test.txt", "a -1\n"),
    ];
    let pictures = "JPEGImages/a.png JPEGImages/day/b.png JPEGImages/c.png";
    let found = |files| read(pictures, files).replace("[cat 4,3 20x15]", "").replace("JPEGImages/", "");
    assert_eq!([found(&files), found(&files[..5])], ["a.png day/b.png | c.png", "a.png c.png | day/b.png"]);
}

#[test]
fn paths_from_a_server_or_another_machine_find_their_picture() {
    let paths = [
        r"..\..\AppData\Local\media\upload\3\my photo (1).png",
        "images/0a1b2c3d-my_photo_1.png",
        "/data/local-files/?d=shots%5Cmy%20photo%20(1).png",
        "export/images/My Photo (1).PNG",
    ];
    for path in paths {
        let folder =
            folder("", &[("result.json", &FORMATS[4].1.replace(r#""a.png""#, &json!(path).to_string()))]);
        folder.write("set/images/my photo (1).png", test_support::png(0));
        assert_eq!(summary(&folder, ""), "set/images/my photo (1).png[cat 4,3 20x15] |", "{path}");
    }
}

#[test]
fn boxes_drawn_on_stored_pixels_turn_with_the_picture() {
    let check = |orientation, file, text: &str, expected| {
        let folder = folder("", &[(file, text)]);
        folder.write("a.jpg", with_orientation(&jpeg(&scene(0, 40, 30), 90), orientation));
        assert_eq!(summary(&folder, file), format!("a.jpg[cat {expected}] |"), "{orientation}");
    };
    for (orientation, [width, height], expected) in [
        (6, [30, 40], "4,3 20x15"),
        (6, [40, 30], "12,4 15x20"),
        (8, [40, 30], "3,16 15x20"),
        (3, [40, 30], "4,3 20x15"),
    ] {
        let size = format!("a.jpg\",\"width\":{width},\"height\":\"{height}");
        check(orientation, "set.json", &FORMATS[4].1.replace("a.png", &size), expected);
    }
    let flipped = ["4,3 20x15", "16,3 20x15", "16,12 20x15", "4,12 20x15"];
    let turned = ["3,4 15x20", "12,4 15x20", "12,16 15x20", "3,16 15x20"];
    for (orientation, expected) in (1..).zip([flipped, turned].concat()) {
        check(orientation, "set.xml", &FORMATS[3].1.replace("a.png", "a.jpg"), expected);
    }
}

#[test]
fn labelme_gives_a_box_for_each_object_with_an_area() {
    let shapes = json!([
        { "label": "ring", "shape_type": "circle", "points": [[10, 10], [13, 14]] },
        { "label": "cat", "group_id": 1, "points": [[1, 1], [5, 1], [5, 5]] },
        { "label": "eye", "shape_type": "point", "points": [[2, 2]] },
        { "label": "cat", "group_id": 1, "shape_type": "polygon", "points": [[20, 20], [25, 20], [25, 25]] },
        { "label": "dog", "shape_type": "rectangle", "points": [[9, 9], [1, 1]], "flags": { "difficult": true } },
    ]);
    let [full, empty] = [shapes, json!([])].map(|it| json!({ "shapes": it, "imagePath": "" }).to_string());
    insta::assert_snapshot!(read("a.png b.png c.png", &[("a.json", &full), ("b.json", &empty)]), @r"
    a.png[ring 5,5 10x10; cat 1,1 24x24; dog? 1,1 8x8] b.png[] |
    a.json, shape 3: a shape of the kind `point` gives no box; left out; draw rectangles, ellipses or polygons
    c.png: it has no box file; left out
    ");
}

#[test]
fn cvat_gives_subsets_turned_shapes_and_tracks() {
    let project = r#"<annotations>
        <image name="a.png" subset="Train"><box label="cat" xtl="10" ytl="10" xbr="30" ybr="20" rotation="90">
          <attribute name="difficult">true</attribute></box><polyline label="road" points="1,1;9,9"/></image>
        <image name="b.png" subset="Train"/>
        <image name="a.png" subset="Test"><ellipse label="cat" cx="10" cy="10" rx="5" ry="3"/>
          <polygon label="cat" points="1,1;9,1;5,7"/><mask label="cat" left="2" top="3" width="8" height="9" rle="72"/></image>
        </annotations>"#;
    let pictures = "images/Train/a.png images/Train/b.png images/Test/a.png";
    insta::assert_snapshot!(read(pictures, &[("annotations.xml", project)]), @r"
    images/Train/a.png[cat? 15,5 10x20] images/Train/b.png[] | images/Test/a.png[cat 5,7 10x6; cat 1,1 8x6; cat 2,3 8x9]
    annotations.xml, line 3: a shape of the kind `polyline` gives no box; left out; draw rectangles, ellipses or polygons
    ");
    let video = r#"<annotations><track label="cat"><box frame="0" outside="0" xtl="4" ytl="3" xbr="24" ybr="18"/>
        <box frame="1" outside="1" xtl="4" ytl="3" xbr="24" ybr="18"/></track></annotations>"#;
    let found = read("images/frame_000000.PNG images/frame_000001.PNG", &[("annotations.xml", video)]);
    assert_eq!(found, "images/frame_000000.PNG[cat 4,3 20x15] images/frame_000001.PNG[] |");
}

#[test]
fn label_studio_gives_one_annotation_of_each_task_that_was_done() {
    let region = |id: &str, value: Value| json!({ "id": id, "original_width": 40, "original_height": 30, "value": value });
    let rect = |labels: Value| json!({ "x": 50, "y": 10, "width": 25, "height": 20, "rotation": 90, "labels": labels });
    let task = |picture: &str, annotations: Value| json!({ "data": { "image": picture }, "annotations": annotations });
    let latest = [
        region("1", rect(Value::Null)),
        region("1", rect(json!(["cat"]))),
        region("2", json!({ "x": 50, "y": 50, "radiusX": 10, "radiusY": 10, "ellipselabels": ["egg"] })),
        region("3", json!({ "points": [[10, 10], [60, 10], [60, 60]], "polygonlabels": ["dog"] })),
        json!({ "id": "4", "value": { "choices": ["indoors"] } }),
    ];
    let tasks = json!([
        task(
            "a.png",
            json!([{ "updated_at": "2025", "result": latest }, { "updated_at": "2024", "result": [] }])
        ),
        task("b.png", json!([{ "result": [] }])),
        task("c.png", json!([{ "result": [], "was_cancelled": true }])),
        task("d.png", json!([])),
    ]);
    let found = read("a.png b.png c.png d.png", &[("project.json", &tasks.to_string())]);
    assert_eq!(found, "a.png[cat 14,3 6x10; egg 16,12 8x6; dog 4,3 20x15] b.png[] |");
}

#[test]
fn via_does_not_guess_among_attributes() {
    let text = FORMATS.iter().find(|(file, _)| *file == "via2.json").unwrap().1.replace("Class", "animal");
    assert_has(
        &read("a.png", &[("via.json", &text)]),
        "a.png, region 1: any of the attributes note, animal could be",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), cases: 1000, ..Default::default() })]

    #[test]
    fn a_damaged_box_file_gives_an_error_or_boxes_inside_the_picture(
        (file, text) in prop::sample::select(FORMATS),
        place: prop::sample::Index,
        (removed, inserted) in (0..4_usize, r#"[-0-9e.,;<>/"\[\] \n]{0,4}|1e38|NaN"#),
    ) {
        let (folder, start) = (Folder::of("a.png"), place.index(text.len()));
        folder.write(file, [&text[..start], &inserted, &text[text.len().min(start + removed)..]].concat());
        for sample in read_boxes(folder.root()).iter().flat_map(|set| &set.dataset.train) {
            for Rect { x, y, width, height } in sample.boxes.iter().map(|annotation| annotation.rect) {
                prop_assert!(x >= 0.0 && y >= 0.0 && x + width <= 40.01 && y + height <= 30.01 && width >= 0.98);
            }
        }
    }
}
