//! `convert`, and what other commands say of box files.

use insta::assert_snapshot;
use test_support::png;

use crate::project::Project;

fn with_boxes() -> Project {
    let project = Project::new("");
    for (seed, name) in (0..).zip(["monday/a", "monday/empty", "friday/b"]) {
        project.write(&format!("set/images/{name}.png"), png(seed));
    }
    project.write("set/labels/monday/a.txt", "0 0.35 0.35 0.5 0.5\n");
    project.write("set/labels/friday/b.txt", "1 0.5 0.5 1 1\n");
    project.write("set/data.yaml", "train: images/monday\nval: images/friday\nnames: [nut, '=bolt']\n");
    project
}

#[test]
fn boxes_are_printed_or_written_with_their_pictures() {
    let project = with_boxes();
    let mut shown = ["csv", "coco"].map(|to| project.ok(&format!("convert set --to {to}"))).to_vec();
    for to in ["csv", "coco", "voc", "yolo"] {
        project.ok(&format!("convert set --to {to} --out {to}"));
        let files = project.files(to).into_iter();
        shown.push(
            files.map(|it| format!("{}\n", it.strip_prefix(project.path("")).unwrap().display())).collect(),
        );
    }
    shown.push(project.read("yolo/data.yaml"));
    assert_snapshot!(shown.join("\n").replace('\\', "/"));
    project.ends_with(2, "convert set --to voc");
}

#[test]
fn commands_say_what_is_wrong_with_box_files() {
    let project = with_boxes();
    for path in ["set", "set/data.yaml"] {
        assert!(project.fails(&format!("train {path}")).contains(&format!("`ocellus train --boxes {path}`")));
    }
    ["monday/a", "friday/b"]
        .iter()
        .for_each(|name| project.write(&format!("set/labels/{name}.txt"), "0 4 3 20 15"));
    for command in ["check set", "convert set --to csv", "train --no-pretrained --boxes set"] {
        let error = project.fails(command);
        assert!(error.contains("labels/friday/b.txt, line 1: the box is in pixels"), "{error}");
    }
}
