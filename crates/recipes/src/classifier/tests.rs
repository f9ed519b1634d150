use ocellus_core::{Picture, Shape, params};
use ocellus_dataset::{Grouping, Source};
use ocellus_metrics::Goal;
use ocellus_picture::encode_png;
use toml::Table;

use super::overview::{Count, Overview};

use crate::network::Backbone;
use crate::{Effort, TrainOptions};

fn overview(counts: &[usize], shapes: &[Shape]) -> Overview {
    let class = |(index, &pictures)| (format!("class {index}"), Count { pictures, groups: pictures });
    let (classes, in_colour) = (counts.iter().enumerate().map(class).collect(), shapes[0].channels == 3);
    Overview { classes, has_test: false, shapes: shapes.to_vec(), in_colour }
}

fn pipeline(path: &str, overview: &Overview, options: &TrainOptions) -> ocellus_core::Result<String> {
    Ok(super::recipe("pets", path.into(), overview, options, options.memory.unwrap_or(usize::MAX), None)?
        .to_toml())
}

fn written(overview: &Overview, effort: Effort) -> Table {
    pipeline("pictures", overview, &TrainOptions { effort, ..Default::default() }).unwrap().parse().unwrap()
}

#[test]
fn photos_of_mixed_shapes_get_this_pipeline() {
    let photos = overview(&[400, 470], &[Shape::rgb(500, 375), Shape::rgb(300, 400), Shape::rgb(300, 200)]);
    let options = TrainOptions::default();
    insta::assert_snapshot!(pipeline("pictures", &photos, &options).unwrap());
}

fn on_network(overview: &Overview, effort: Effort) -> String {
    let network = Backbone { settings: params! { "model": "a/b" }, width: 384, is_required: false };
    let options = TrainOptions { effort, ..Default::default() };
    super::recipe("pets", "pictures".into(), overview, &options, usize::MAX, Some(&network))
        .unwrap()
        .to_toml()
}

#[test]
fn photos_get_this_pipeline_with_a_network() {
    insta::assert_snapshot!(on_network(&overview(&[400, 470], &[Shape::rgb(500, 375)]), Effort::Normal));
}

#[test]
fn a_network_sees_whole_patches_and_more_of_them_with_more_pixels_or_effort() {
    let cases = [
        ((19, 19), Effort::Normal, [56, 56]),
        ((32, 32), Effort::Normal, [98, 98]),
        ((900, 1), Effort::Normal, [252, 28]),
        ((4000, 4000), Effort::Quick, [126, 126]),
        ((4000, 4000), Effort::Normal, [182, 182]),
        ((4000, 4000), Effort::Thorough, [252, 252]),
    ];
    for ((width, height), effort, expected) in cases {
        let file: Table =
            on_network(&overview(&[50, 50], &[Shape::gray(width, height)]), effort).parse().unwrap();
        assert_eq!(file["features"]["detail"]["prepare"][1]["resize"], toml::Value::from(expected.to_vec()));
    }
}

#[test]
fn pictures_keep_their_shape_within_bounds_of_size() {
    let cases = [
        ((8, 8), [28, 28]),
        ((28, 28), [28, 28]),
        ((4032, 3024), [180, 140]),
        ((200, 30), [200, 32]),
        ((900, 1), [120, 16]),
    ];
    for ((width, height), expected) in cases {
        let file = written(&overview(&[50, 50], &[Shape::gray(width, height)]), Effort::Normal);
        assert_eq!(
            file["data"]["prepare"][1]["resize"],
            toml::Value::from(expected.to_vec()),
            "{width} x {height}"
        );
    }
}

#[test]
fn a_small_set_is_scored_by_nested_folds_with_and_without_mirroring() {
    let file = written(&overview(&[20, 20], &[Shape::gray(28, 28)]), Effort::Normal);
    let model = &file["models"]["svm"];
    assert_eq!((file["data"]["hold_out"].as_float(), model["nested"].as_integer()), (Some(0.0), Some(5)));
    assert_eq!([1, 2].map(|index| model["augment"][index].get("mirror").is_some()), [true, false]);
}

#[test]
fn a_large_set_is_searched_in_part_and_more_of_it_with_more_effort() {
    let large = overview(&[10_000; 10], &[Shape::gray(28, 28)]);
    let searched = [Effort::Quick, Effort::Normal, Effort::Thorough].map(|effort| {
        let model = &written(&large, effort)["models"]["svm"];
        assert!(model.get("augment").is_none());
        model["search_samples"].as_integer().unwrap()
    });
    assert!(searched.is_sorted_by(|less, more| less < more) && searched[2] < 20_000);
}

#[test]
fn less_memory_gives_fewer_copies_and_then_shorter_rows() {
    let patches = overview(&[1000; 10], &[Shape::rgb(28, 28)]);
    let [ample, scant, least] = [16 << 30, 2 << 30, 512 << 20].map(|bytes| {
        let options = TrainOptions { memory: Some(bytes), ..Default::default() };
        pipeline("pictures", &patches, &options).unwrap()
    });
    assert!(ample.contains("copies = 6") && scant.contains("copies = 3"));
    assert!(!least.contains("copies") && least.contains("pca") && least.contains("feature_samples"));
}

#[test]
fn a_rare_class_gets_weight_and_no_more_folds_than_it_can_fill() {
    let model = &written(&overview(&[900, 4], &[Shape::gray(28, 28)]), Effort::Normal)["models"]["svm"];
    assert_eq!(
        (model["class_weight"].as_str(), model["scoring"].as_str()),
        (Some("balanced"), Some("balanced_accuracy"))
    );
    assert_eq!(model["folds"].as_integer(), Some(3));
    let error =
        pipeline("pictures", &overview(&[9, 1], &[Shape::gray(9, 9)]), &Default::default()).unwrap_err();
    assert_eq!(error.cause, "the class `class 1` has only one training picture");
}

#[test]
fn what_the_user_gives_stays_a_value() {
    let text = "C:\\new \"pictures\"\n[models.x]";
    let options = TrainOptions {
        positive: Some(text.to_owned()),
        threshold: Some(Goal::Fpr(0.01)),
        ..Default::default()
    };
    let file: Table =
        pipeline(text, &overview(&[9, 9], &[Shape::gray(9, 9)]), &options).unwrap().parse().unwrap();
    assert_eq!(["source", "positive"].map(|key| file["data"][key].as_str()), [Some(text); 2]);
    assert_eq!(file["models"]["svm"]["threshold"]["fpr"].as_float(), Some(0.01));
}

#[test]
fn the_overview_sees_grey_in_three_channels_and_nothing_of_the_test_split() {
    let folder = tempfile::tempdir().unwrap();
    let grey = Picture::from_bytes(Shape::rgb(3, 2), vec![90; 18]);
    let red = Picture::from_bytes(Shape::rgb(1, 1), vec![255, 0, 0]);
    for (path, picture) in
        [("train/a/x/1", &grey), ("train/a/x/2", &grey), ("train/b/1", &grey), ("test/a/1", &red)]
    {
        ocellus_artifact::write_atomically(&folder.path().join(format!("{path}.png")), &encode_png(picture))
            .unwrap();
    }
    let overview = Overview::of(&Source::open(folder.path()).unwrap(), Grouping::Folder);
    assert_eq!(overview.to_string(), "3 grey pictures in 2 classes");
    assert_eq!((overview.shapes, overview.classes["a"].groups), (vec![grey.shape; 3], 1));
}
