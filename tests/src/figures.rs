//! The figures that the defaults give on data as people collect it, and what the terminal says of them.

use ocellus::core::random::generator;
use ocellus::core::{Picture, Shape};
use ocellus::data::encode_png;
use rand::RngExt;
use serde_json::Value;
use test_support::{frame, photo};

use crate::detector::with_scenes;
use crate::project::Project;

fn bursts(scenes: u64, frames: u64) -> Project {
    let project = Project::new("");
    for number in 0..scenes * frames {
        let (scene, class) = (number / frames, ["a", "b"][(number / frames % 2) as usize]);
        project.write(
            &format!("data/{class}/IMG_{number:04}.png"),
            encode_png(&frame(&photo(scene), number, 0.05)),
        );
    }
    project
}

fn model(project: &Project, out: &str) -> Value {
    project.json(&format!("{out}/results.json"))["models"]
        .as_object()
        .unwrap()
        .values()
        .next()
        .unwrap()
        .clone()
}

/// Noise whose upper half is brighter by `lift`.
fn noise(project: &Project, path: &str, lift: u8) {
    let mut random = generator(0, path, 0);
    project.draw(path, 6, |at| random.random_range(0..160) + lift * u8::from(at < 18));
}

const NOISE: &str = r#"choose = true
    data = { source = "data", positive = "yes" }
    features.pixels.steps = ["pixels"]
    models.svm = { family = "svm", features = "pixels", params = { c = [1, 10], relative_gamma = 1 }, folds = 3 }"#;

#[test]
fn bursts_with_meaningless_labels_score_at_chance_and_count_as_scenes() {
    let project = bursts(60, 5);
    let printed = project.ok("train data --effort quick");
    let test = model(&project, "runs/data")["test"].take();
    assert_eq!([&test["samples"], &test["groups"]], [60, 12]);
    let [low, high] = [0, 1].map(|end| test["intervals"]["accuracy"][end].as_f64().unwrap());
    assert!(low < 0.5 && high - low > 0.3, "{test}");
    assert!(printed.contains("not clearly better") && printed.contains("in 12 groups"), "{printed}");
    let why = "show the same scene as another";
    assert!(project.read("runs/data/report.md").contains(why) && project.ok("check data").contains(why));
}

#[test]
fn one_video_for_each_class_gives_a_model_and_no_figure() {
    let project = bursts(2, 30);
    let printed = project.ok("train data --effort quick");
    assert!(printed.contains("too few groups") && !printed.contains('%'), "{printed}");
    assert!(model(&project, "runs/data")["test"].is_null());
    assert!(project.ok("predict runs/data/model.ocellus data/b/IMG_0040.png").contains(",b,"));
    assert!(project.ends_with(1, "check data").0.contains("nothing is left to test on"));
    project.ok("check data --group none");
}

#[test]
fn two_pictures_make_a_class() {
    for counts in [[2, 2], [2, 12]] {
        let project = Project::new("");
        for (class, count) in counts.into_iter().enumerate() {
            (0..count)
                .for_each(|number| noise(&project, &format!("data/{class}/{number}.png"), 90 * class as u8));
        }
        project.ok("train data");
        assert_eq!(model(&project, "runs/data")["test"]["samples"].as_u64(), (counts[1] > 2).then_some(14));
    }
}

#[test]
fn a_threshold_from_a_search_on_few_samples_holds_for_the_saved_model() {
    let project = Project::new(NOISE);
    (0..2400).for_each(|number| {
        noise(
            &project,
            &format!("data/{}/{number}.png", ["no", "no", "yes"][number % 3]),
            30 * u8::from(number % 3 == 2),
        )
    });
    (0..3000).for_each(|number| noise(&project, &format!("new/no/{number}.png"), 0));
    project.run("--set models.svm.search_samples=100 --set models.svm.threshold={fpr=0.02} --set models.svm.learning_curve=true");
    let rate = project.ok("predict out/model.ocellus new").matches(",yes,").count() as f64 / 3000.0;
    assert!((0.011..0.03).contains(&rate), "{rate}");
    assert_eq!(model(&project, "out")["learning_curve"][3][0], 1536);

    project.run("--set models.svm.threshold={recall=0.99}");
    let count = |flags: &str, label| {
        project.ok(&format!("predict out/model.ocellus new{flags}")).matches(label).count()
    };
    assert!(model(&project, "out")["threshold"].as_f64().unwrap() < 0.3);
    assert_eq!(count(" --min-score 0.5", ",yes,"), count("", ",yes,"));
    assert!(count(" --min-score 0.6", ",unsure,") > 0);
}

#[test]
fn the_terminal_warns_of_uneven_classes_and_of_training_pictures() {
    let project = Project::new(NOISE);
    (0..305).for_each(|number| {
        noise(&project, &format!("data/{}/{number}.png", if number < 5 { "yes" } else { "no" }), 0)
    });
    let printed = project.ok("run study.toml --out out");
    assert!(
        ["Test balanced accuracy", "uneven", "not clearly better"].iter().all(|part| printed.contains(part)),
        "{printed}"
    );
    let printed = project.ok("evaluate out/model.ocellus data");
    assert!(printed.contains("on repeats") && printed.contains("proves nothing"), "{printed}");
}

#[test]
fn planted_wrong_labels_lead_the_suspects_even_if_they_were_held_out() {
    let project = Project::new(NOISE);
    for number in 0..400 {
        let (class, is_wrong) = (number % 2, number < 20);
        let path = format!(
            "data/{}/{}{number}.png",
            ["no", "yes"][class ^ usize::from(is_wrong)],
            if is_wrong { "wrong" } else { "" }
        );
        noise(&project, &path, 90 * class as u8);
    }
    project.run("--set models.svm.search_samples=100");
    let table = project.read("out/suspects.csv");
    assert_eq!(table.lines().next(), Some("path,label,suggested,score"));
    assert!(table.lines().skip(1).take(20).filter(|row| row.contains("/wrong")).count() >= 19, "{table}");
    assert!(
        table.contains("no/wrong1.png,no,yes,")
            && project.read("out/report.html").contains("no, suggested: yes")
    );
}

#[test]
fn a_detector_holds_out_whole_groups_and_gives_no_figure_without_enough() {
    let project = with_scenes();
    project.edit("test = \"test.csv\"", "");
    let grouped = |groups: usize| {
        let table = project.read("train.csv");
        let rows = table.lines().skip(1).enumerate().map(|(at, row)| format!("{row},{}\n", at / 2 % groups));
        project
            .write("groups.csv", format!("image,label,x,y,width,height,group\n{}", rows.collect::<String>()));
        let printed = project.ok("run study.toml --out out --set detectors.shapes.boxes=groups.csv");
        (printed, project.json("out/results.json")["detectors"]["shapes"]["test"].take())
    };
    let (_, test) = grouped(5);
    assert_eq!([&test["pictures"], &test["groups"]], [8, 2]);
    assert!(test["intervals"]["average_precision"][0].as_f64().unwrap() < 0.7, "{test}");
    let (printed, test) = grouped(2);
    assert!(test.is_null() && printed.contains("too few groups"), "{printed}");
}

#[test]
fn a_subject_at_the_edge_of_wide_and_tall_photos_is_seen() {
    let project = Project::new("");
    for number in 0..80 {
        let (is_marked, is_wide, start) = (number % 2 == 0, number % 4 < 2, [0, 80][number / 4 % 2]);
        let (width, height) = if is_wide { (96, 44) } else { (44, 96) };
        let mut pixels = photo(number as u64).crop(0, 0, width, height).bytes().into_owned();
        for (at, pixel) in pixels.as_chunks_mut().0.iter_mut().enumerate() {
            let (along, across) = if is_wide { (at % width, at / width) } else { (at / width, at % width) };
            if is_marked && (start..start + 16).contains(&along) && (12..30).contains(&across) {
                *pixel = [255, 0, 0];
            }
        }
        let path = format!("data/{}/{is_marked}/{number}.png", if number < 48 { "train" } else { "test" });
        project.write(&path, encode_png(&Picture::from_bytes(Shape::rgb(width, height), pixels)));
    }
    project.ok("train data --effort quick");
    assert!(model(&project, "runs/data")["test"]["accuracy"].as_f64().unwrap() >= 0.95);
}
