//! The fault finder and unfamiliar pictures, with a tiny network of random weights.

use ocellus::core::{Picture, Shape, generator};
use ocellus::data::encode_png;
use ocellus::{Data, Pretrained, TrainOptions};
use rand::RngExt;
use serde_json::Value;

use crate::pretrained::tiny;
use crate::project::Project;

const SHAPE: Shape = Shape { width: 64, height: 48, channels: 3 };

fn is_stained(at: usize) -> bool {
    (40..52).contains(&(at % SHAPE.width)) && (8..20).contains(&(at / SHAPE.width))
}

/// Grey noise, perhaps with a red stain.
fn part(seed: u64, is_faulty: bool) -> Picture {
    let mut random = generator(seed, "part", 0);
    let pixel =
        |at| if is_faulty && is_stained(at) { [220, 30, 30] } else { [random.random_range(100..140); 3] };
    Picture::from_bytes(SHAPE, Vec::from_fn(SHAPE.width * SHAPE.height, pixel).into_flattened())
}

fn with_parts(folders: &[(&str, std::ops::Range<u64>, bool)]) -> Project {
    let project = Project::new(&format!(
        "[anomalies.parts]\ngood = 'parts'\ngroup = 'none'\nsizes = [56]\nnetwork.model = {:?}",
        tiny()
    ));
    for (folder, seeds, is_faulty) in folders.iter().cloned() {
        seeds.for_each(|seed| {
            project.write(&format!("parts/{folder}/{seed}.png"), encode_png(&part(seed, is_faulty)))
        });
    }
    project
}

fn like_mvtec() -> Project {
    let project = with_parts(&[
        ("train/good", 0..60, false),
        ("test/good", 60..80, false),
        ("test/stain", 80..86, true),
    ]);
    let mask = Vec::from_fn(SHAPE.width * SHAPE.height, |at| 255 * u8::from(is_stained(at)));
    let mask = encode_png(&Picture::from_bytes(Shape { channels: 1, ..SHAPE }, mask));
    (80..86).for_each(|seed| project.write(&format!("parts/ground_truth/stain/{seed}_mask.png"), &mask));
    project
}

fn json(project: &Project, words: &str) -> Value {
    serde_json::from_str(&project.ok(&format!("{words} --format json"))).unwrap()
}

#[test]
fn faults_are_found_placed_drawn_and_reported() {
    let project = like_mvtec();
    project.run("");
    let test = project.json("out/results.json")["anomalies"]["parts"]["test"].take();
    assert!(test["roc_auc"] == 1.0 && test["by_kind"]["stain"]["recall"] == 1.0, "{test}");
    assert!(
        test["pixel_roc_auc"].as_f64() > Some(0.97) && test["false_alarm_rate"].as_f64() <= Some(0.1),
        "{test}"
    );
    assert!(project.read("out/report.html").contains("the nearest good picture"));
    let again = json(&project, "evaluate out/models/parts.ocellus parts");
    assert_eq!(again["anomalies"]["parts"]["test"], test);

    let rows = project
        .ok("predict out/models/parts.ocellus parts/train/good/0.png parts/test/stain/80.png --draw drawn");
    let start = "path,label,anomaly\nparts/train/good/0.png,good,0.";
    assert!(rows.starts_with(start) && rows.contains("80.png,anomalous,"), "{rows}");
    assert_eq!(project.files("drawn").len(), 2);
    let found =
        json(&project, "detect out/models/parts.ocellus parts/train/good/0.png parts/test/stain/80.png");
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| found[0][key].as_f64().unwrap());
    assert!(
        (x + width / 2.0 - 46.0).abs() < 3.0 && (y + height / 2.0 - 14.0).abs() < 3.0 && width < 20.0,
        "{found}"
    );
    assert!(found.as_array().unwrap().iter().all(|it| it["image"] == "parts/test/stain/80.png"), "{found}");
}

#[test]
fn test_pictures_and_threads_have_no_say_in_the_model() {
    let (project, plain) = (like_mvtec(), with_parts(&[("train/good", 0..60, false)]));
    project.run("--threads 3");
    plain.run("--threads 1");
    let model = |it: &Project| ocellus::Model::open(it.path("out/models/parts.ocellus")).unwrap().file.root;
    assert!(model(&project) == model(&plain));
    project.write("parts/test/stain/86.png", encode_png(&part(86, true)));
    assert_eq!(project.run(""), ["evaluate:parts", "report"]);
}

#[test]
fn a_few_faulty_pictures_among_the_good_are_listed_and_do_not_blind_the_model() {
    let project = with_parts(&[("good", 0..60, false), ("good", 60..62, true)]);
    project.run("");
    let suspects = project.read("out/suspects.csv");
    assert!(suspects.contains("60.png,good,anomalous") && suspects.contains("61.png"), "{suspects}");
    project.write("new.png", encode_png(&part(99, true)));
    assert!(project.ok("predict out/models/parts.ocellus new.png").contains(",anomalous,"));
}

#[test]
fn the_threshold_gives_the_rate_that_is_asked_for_and_few_pictures_get_a_warning() {
    let project = with_parts(&[("train/good", 0..100, false), ("test/good", 100..300, false)]);
    project.run("--set anomalies.parts.threshold={fpr=0.25}");
    let rate = project.json("out/results.json")["anomalies"]["parts"]["test"]["false_alarm_rate"].as_f64();
    assert!((0.12..0.4).contains(&rate.unwrap()), "{rate:?}");
    let few = with_parts(&[("", 0..5, false)]);
    insta::assert_snapshot!(few.ok("run study.toml --out out"));
}

#[test]
fn train_names_the_flag_and_takes_pictures_from_memory() {
    let project = with_parts(&[("good", 0..4, false)]);
    assert!(project.fails("train parts").contains("--good"));
    assert!(project.fails("train --good parts --no-pretrained").contains("stands on a pretrained network"));
    let options =
        TrainOptions { pretrained: Pretrained::Network(tiny().display().to_string()), ..Default::default() };
    let model =
        ocellus::train(Data::good((0..3).map(|seed| part(seed, false))).unwrap(), &options).unwrap().model;
    let anomaly = |is_faulty| model.inspect(part(9, is_faulty)).unwrap().anomaly;
    assert!(anomaly(true) > 2.0 * anomaly(false).max(0.5));
}

#[test]
fn an_unfamiliar_picture_keeps_its_label_and_scores_near_chance() {
    let project = with_parts(&[("clean", 0..40, false), ("stained", 40..80, true)]);
    let pipeline = format!(
        "data = {{ source = 'parts', group = 'none' }}\n\
         features.f.steps = [{{ embedding = {{ model = {:?}, means = 1 }} }}, 'standardize']\n\
         models.plain = {{ family = 'logistic', features = 'f' }}\n\
         models.wary = {{ family = 'logistic', features = 'f', familiarity = true }}",
        tiny()
    );
    project.write("study.toml", pipeline);
    project.run("");
    project.draw("black.png", 40, |_| 0);
    let answers =
        |name| json(&project, &format!("predict out/models/{name}.ocellus black.png parts/clean/0.png"));
    let (plain, wary) = (answers("plain"), answers("wary"));
    assert!(
        plain[0]["score"].as_f64() > Some(0.9) && wary[0]["score"].as_f64() < Some(0.55),
        "{plain} {wary}"
    );
    assert_eq!((&plain[0]["label"], &plain[1]), (&wary[0]["label"], &wary[1]));
    let (rows, warning) =
        project.ends_with(0, "predict out/models/wary.ocellus black.png parts/clean/0.png --min-score 0.6");
    assert!(
        rows.contains("black.png,unsure") && warning.contains("1 of 2 pictures is unfamiliar"),
        "{rows}{warning}"
    );
}
