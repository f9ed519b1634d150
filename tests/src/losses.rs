//! No default loses a person's work, or part of a picture's values.

use std::fs;

use ocellus::image::{ImageBuffer, Luma};

use crate::detector::with_scenes;
use crate::project::{Project, SVM};

const ONE_MODEL: &str = "--only svm";

/// Rewrites the 8-bit pictures of a folder as a 10-bit camera would save them.
fn deepen(project: &Project, folder: &str) {
    for path in project.files(folder) {
        let image = ocellus::image::open(&path).unwrap().into_luma8();
        let deep = |x, y| Luma([(f32::from(image[(x, y)][0]) * 1023.0 / 255.0).round() as u16]);
        ImageBuffer::from_fn(image.width(), image.height(), deep).save(&path).unwrap();
    }
}

#[test]
fn ten_bits_in_sixteen_give_what_eight_give() {
    let project = Project::unpacked();
    project.run(&format!("{ONE_MODEL} --set data.hold_out=0"));
    let eight = project.ok(&format!("predict {SVM} faces"));
    deepen(&project, "faces");
    assert!(project.fails(&format!("predict {SVM} faces/face/00.png")).contains("had no such range"));
    project.run(&format!("{ONE_MODEL} --set data.hold_out=0"));
    assert_eq!(project.ok(&format!("predict {SVM} faces")), eight);
}

#[test]
fn a_detector_keeps_its_range_too() {
    let project = with_scenes();
    ["train", "test"].iter().for_each(|folder| deepen(&project, folder));
    project.run("");
    let precision =
        project.json("out/results.json")["detectors"]["shapes"]["test"]["average_precision"].take();
    assert!(precision.as_f64().unwrap() > 0.95);
    assert!(project.ok("detect out/models/shapes.ocellus test/20.png --draw drawn").contains(",ring,"));
}

#[test]
fn a_run_that_is_written_among_the_pictures_is_no_data() {
    let project = Project::unpacked();
    for out in ["faces", "faces/face", "faces"] {
        project.ok(&format!("run study.toml {ONE_MODEL} --out {out}"));
        let data = project.json(&format!("{out}/results.json"))["data"].take();
        assert_eq!(
            (data["classes"].as_object().unwrap().len(), &data["groups"]["pictures"]),
            (2, &200.into())
        );
    }
}

#[test]
fn the_same_job_replaces_its_run_and_another_gets_a_new_folder() {
    let project = Project::new("");
    for (number, kind) in (0..24).zip(["pets", "birds"].into_iter().cycle()) {
        project.write(&format!("{kind}/train/{}/{number}.png", number % 4 / 2), test_support::png(number));
    }
    let folder = |words: &str| {
        let printed = project.ok(words);
        printed.split_once("Report: ").unwrap().1.split_once("/report.html").unwrap().0.to_owned()
    };
    assert_eq!(folder("train pets/train --effort quick"), "runs/train");
    let pets = fs::read(project.path("runs/train/model.ocellus")).unwrap();
    assert_eq!(folder("train birds/train --effort quick"), "runs/train-2");
    project.write("copy.toml", project.read("runs/train/pipeline.toml").replace("seed = 0", "seed = 1"));
    assert_eq!([folder("run copy.toml"), folder("run ./copy.toml")], ["runs/train-3"; 2]);
    assert!(fs::read(project.path("runs/train/model.ocellus")).unwrap() == pets);

    fs::remove_file(project.path("runs/train/.ocellus-job")).unwrap();
    assert_eq!(folder("train ./birds/train/ --effort quick"), "runs/train-2");
    assert_eq!(folder("train pets/train --effort quick"), "runs/train");
}

#[test]
fn gc_touches_only_a_store_and_its_own_files() {
    let project = Project::unpacked();
    let theirs = [format!("mine/objects/{}", "ab".repeat(32)), "mine/journals/2024-01.log".into()];
    theirs.iter().for_each(|path| project.write(path, "/gone/folder\nmy notes"));
    assert!(project.fails("gc --store mine").contains("not an Ocellus store"));

    project.run(&format!("{ONE_MODEL} --store mine"));
    project.write("mine/fit/.ocellus-tmpAbC123", "half of an entry");
    fs::remove_dir_all(project.path("out")).unwrap();
    project.ok("gc --store mine");
    let left = ["mine/.ocellus-store", &theirs[1], &theirs[0]].map(|path| project.path(path));
    assert_eq!(project.files("mine"), left);
}
