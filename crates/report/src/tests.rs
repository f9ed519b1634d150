//! Whole reports, from made-up results.

use itertools::{Itertools, iproduct};
use ocellus_core::results::*;
use ocellus_core::{Explanation, Picture, Plane, Rect, Shape, Skipped, Tile, params};

use crate::{render, summary};

fn ripple(shape: Shape, phase: usize) -> Vec<f32> {
    (0..shape.values()).map(|index| ((index * 7 + phase * 13) % 23) as f32 / 22.0).collect()
}

fn picture(shape: Shape, phase: usize) -> Picture {
    Picture::from_floats(shape, ripple(shape, phase))
}

fn gallery(title: &str, caption: &str) -> Gallery {
    let thumbnail = |index| Thumbnail {
        path: format!("{title}/{index}.png"),
        caption: caption.to_owned(),
        picture: picture(Shape::gray(19, 19), index),
    };
    Gallery { title: title.to_owned(), total: 40, thumbnails: (0..3).map(thumbnail).collect() }
}

fn metrics(classes: &[String], accuracy: f64) -> Metrics {
    let class = ClassMetrics { samples: 10, precision: 0.8, recall: 0.8, f1: 0.8 };
    let count = |truth: usize, predicted| match (predicted + classes.len() - truth) % classes.len() {
        0 => 8,
        1 => 2,
        _ => 0,
    };
    let two = classes.len() == 2;
    Metrics {
        samples: 10 * classes.len(),
        accuracy,
        balanced_accuracy: 0.8,
        f1: 0.8,
        roc_auc: Some(0.9),
        log_loss: 0.41,
        baseline_accuracy: 1.0 / classes.len() as f64,
        tpr: two.then_some(0.8),
        fpr: two.then_some(0.2),
        intervals: [("accuracy".to_owned(), [accuracy - 0.1, accuracy + 0.08])].into(),
        per_class: classes.iter().map(|name| (name.clone(), class)).collect(),
        confusion: (0..classes.len())
            .map(|row| (0..classes.len()).map(|to| count(row, to)).collect())
            .collect(),
        roc: if two { vec![(0.0, 0.0), (0.05, 0.6), (0.2, 0.8), (1.0, 1.0)] } else { Vec::new() },
        ..Metrics::default()
    }
}

fn searched(name: &str, classes: &[String], random: bool) -> ModelResults {
    let candidate = |(rate, rounds): (f64, u32)| CandidateScore {
        features: name.to_owned(),
        params: params! { "kind": name, "rate": rate, "rounds": rounds },
        cv_score: Some(0.95 - 0.4 / (1.0 + rate * f64::from(rounds))),
        share: 1.0,
    };
    let candidates = iproduct!([0.001, 0.01, 0.1], [1, 10, 100, 1000]).map(candidate).collect_vec();
    ModelResults {
        family: name.to_owned(),
        search: Some(SearchSummary { scoring: "accuracy".to_owned(), folds: 5, repeats: 1, random }),
        best: candidates[11].clone(),
        candidates,
        train_accuracy: Some(0.99),
        test: Some(metrics(classes, 0.8)),
        learning_curve: vec![(10, 0.7), (20, 0.85), (40, 0.94)],
        facts: [(format!("{name}_parts"), 1234.0)].into(),
        advice: vec![format!("{name} would gain from more pictures.")],
        ..ModelResults::default()
    }
}

fn model_figures(name: &str, classes: &[String]) -> ModelFigures {
    let shape = Shape { width: 4, height: 4, channels: 9 };
    let maps = (0..if classes.len() > 2 { classes.len() } else { 1 }).map(|class| ripple(shape, class));
    let values = (1..2000).map(|step| 1.0 / f64::from(step).sqrt()).collect();
    ModelFigures {
        suspects: Vec::new(),
        planes: vec![Plane { name: name.to_owned(), shape }],
        explanations: vec![
            Explanation::FeatureMaps { title: "weights".to_owned(), maps: maps.collect() },
            Explanation::Descent { title: "cost".to_owned(), values },
        ],
        galleries: vec![gallery("Worst mistakes", &classes[0])],
        neighbours: vec![gallery(&classes[0], "")],
        map: (0..30)
            .map(|index| (index as f32, (index * index % 17) as f32, index % classes.len()))
            .collect(),
    }
}

/// A run with everything that a report can show. `name` is used for every name but the classes'.
fn experiment(name: &str, classes: &[String]) -> (Results, Figures) {
    let models = [name.to_owned(), format!("{name}-random")];
    let data = DataSummary {
        source: format!("{name}.zip"),
        digest: "0123456789abcdef".to_owned(),
        classes: classes.iter().map(|class| (class.clone(), ClassCounts { train: 40, test: 10 })).collect(),
        test_digest: "fedcba9876543210".to_owned(),
        positive: Some(classes[0].clone()),
        test_given: true,
        skipped: vec![Skipped { path: format!("{name}.jpg"), cause: "it is cut short".to_owned() }],
        ..DataSummary::default()
    };
    let (objects, found, false_alarms) = (Some(2), Some(1), Some(0));
    let scan = ScanResults {
        model: name.to_owned(),
        step: 4,
        windows: 96,
        positive_windows: 1,
        objects,
        found,
        false_alarms,
    };
    let results = Results {
        name: name.to_owned(),
        data: Some(data),
        models: models.iter().map(|model| (model.clone(), searched(model, classes, model != name))).collect(),
        scans: [(name.to_owned(), scan)].into(),
        ..Results::default()
    };
    let tile = Tile { caption: name.to_owned(), shape: Shape::gray(2, 1), values: vec![-1.0, 1.0] };
    let scanned = ScanFigure {
        path: format!("{name}.png"),
        picture: picture(Shape::gray(64, 48), 0),
        map: picture(Shape::gray(12, 8), 0),
        detections: vec![Rect { x: 4.0, y: 8.0, width: 19.0, height: 19.0 }],
        truth: Vec::new(),
    };
    let figures = Figures {
        samples: classes.iter().map(|class| gallery(class, "")).collect(),
        features: [(
            name.to_owned(),
            vec![Explanation::Tiles { title: "filters".to_owned(), tiles: vec![tile] }],
        )]
        .into(),
        models: [(name.to_owned(), model_figures(name, classes))].into(),
        scans: [(name.to_owned(), vec![scanned])].into(),
    };
    (results, figures)
}

fn pets() -> (Results, Figures) {
    experiment("pets", &["cat".to_owned(), "dog".to_owned()])
}

fn file(files: &[(String, Vec<u8>)], path: &str) -> String {
    String::from_utf8(files.iter().find(|file| file.0 == path).unwrap().1.clone()).unwrap()
}

fn markdown(results: &Results, figures: &Figures) -> String {
    file(&render(results, figures).unwrap(), "report.md")
}

#[test]
fn an_experiment_is_reported_in_full() {
    let (results, figures) = pets();
    insta::assert_snapshot!(markdown(&results, &figures));
}

#[test]
fn the_summary_has_a_line_per_model_and_scan() {
    insta::assert_snapshot!(summary(&pets().0));
}

#[test]
fn an_evaluation_speaks_of_no_search_and_no_training() {
    let (mut results, _) = pets();
    let test = results.models[0].test.take();
    results.models = [("saved".to_owned(), ModelResults { test, ..ModelResults::default() })].into();
    results.scans.clear();
    results.data.iter_mut().flat_map(|data| data.classes.values_mut()).for_each(|class| class.train = 0);
    let text = markdown(&results, &Figures::default()).to_lowercase();
    assert!(text.contains("test accuracy: **80.0%**"));
    assert!(!text.contains("search") && !text.contains("train") && !text.contains("cv "));
}

#[test]
fn figures_on_unseen_pictures_lead_and_the_reason_is_given() {
    let (mut results, figures) = pets();
    results.chosen = Some("pets".to_owned());
    results.data.as_mut().unwrap().test_seen = 3;
    results.models[0].test_unseen = Some(metrics(&["cat".to_owned(), "dog".to_owned()], 0.625));
    let text = markdown(&results, &figures);
    assert!(text.find("62.5%").unwrap() < text.find("80.0%").unwrap());
    assert!(text.contains("from memory"));
}

#[test]
fn advice_that_most_models_share_is_in_the_summary() {
    let (mut results, figures) = pets();
    results.models[0].advice = vec!["Only 49% are found.".to_owned(), "Widen the range.".to_owned()];
    results.models[1].advice = vec!["Only 8% are found.".to_owned()];
    let text = markdown(&results, &figures);
    let summary = text.split("## Data").next().unwrap();
    assert!(summary.contains("Only 49% are found. (For pets;") && !summary.contains("Widen"));
}

#[test]
fn markdown_links_exactly_the_files_and_html_links_none() {
    let (results, figures) = pets();
    let files = render(&results, &figures).unwrap();
    let text = file(&files, "report.md");
    let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
    assert_eq!(links.collect_vec(), files[2..].iter().map(|file| &file.0).collect_vec());
    let page = file(&files, "report.html");
    assert_eq!(page.matches("<figure").count(), files.len() - 2);
    assert!(!page.contains("figures/") && !page.contains("<script"));
}

#[test]
fn hostile_names_stay_text() {
    let name = "../</svg><script>|[a](b)\n\u{1b}[2J猫";
    let (results, figures) = experiment(name, &["<b>".to_owned(), "犬".to_owned(), "猫".to_owned()]);
    let files = render(&results, &figures).unwrap();
    assert!(files.iter().map(|file| &file.0).all_unique());
    for (path, bytes) in &files {
        let stem = path.trim_start_matches("figures/").rsplit_once('.').unwrap().0;
        assert!(stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'), "{path}");
        if let Ok(text) = std::str::from_utf8(bytes) {
            assert!(!text.contains("<script>") && !text.contains('\u{1b}'), "{path}");
        }
    }
    assert!(file(&files, "report.html").contains("<td class=\"\">&lt;b&gt;</td>"));
    assert!(file(&files, "report.md").contains(r"\</svg\>\<script\>\|\[a\](b)"));
    assert!(summary(&results).contains('猫') && !summary(&results).contains('\u{1b}'));
}

#[test]
fn a_hundred_classes_need_no_more_figures_than_a_few() {
    let figures = |classes: usize| {
        let (results, figures) =
            experiment("many", &(0..classes).map(|class| format!("class {class}")).collect_vec());
        render(&results, &figures).unwrap().len()
    };
    assert!(figures(100) <= figures(3));
}

#[test]
fn a_diverged_fit_is_still_reported() {
    let (mut results, mut figures) = pets();
    results.models[0].candidates.iter_mut().for_each(|candidate| candidate.cv_score = Some(f64::NAN));
    figures.models[0].explanations = vec![
        Explanation::Descent { title: "cost".to_owned(), values: vec![1.0, 1e300, f64::INFINITY, f64::NAN] },
        Explanation::FeatureMaps { title: "weights".to_owned(), maps: vec![vec![f32::NAN; 144]] },
    ];
    assert!(markdown(&results, &figures).contains("summary-cost.svg"));
}
