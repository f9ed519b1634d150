//! `ocellus detect`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use ocellus::core::{At, Rect, SettingError};
use ocellus::data::{
    CocoIds, Detection, Detections, Source, coco_results, counts_to_csv, counts_to_json, detections_to_coco,
    detections_to_csv, write_labelme, write_voc, write_yolo,
};
use ocellus::{Result, Sought};
use serde_json::{Value, json};

use super::draw::Drawings;
use super::pictures::Pictures;
use super::print;

#[derive(Args)]
pub struct Detect {
    /// A detector's .ocellus file, or that of a fault finder or of a classifier of two classes
    model: PathBuf,
    /// Pictures, folders (searched to any depth) or archives
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The least score, from 0 to 1, or `all`; 0.5 stands for the threshold that training chose
    #[arg(long, value_name = "T", default_value = "0.5", value_parser = threshold)]
    threshold: f32,
    #[command(flatten)]
    sizes: Sizes,
    /// How to give the boxes; `voc`, `yolo` and `labelme` write a file per picture into --out
    #[arg(long, value_enum, default_value = "csv")]
    format: Style,
    /// For `--format coco-results`, the COCO file whose ids of pictures and labels to use [default: those of `--format
    /// coco`]
    #[arg(long, visible_alias = "ids", value_name = "FILE")]
    coco: Option<PathBuf>,
    /// In place of the boxes, give each picture's count of each label, as CSV or JSON
    #[arg(long)]
    counts: bool,
    /// The folder for the files of `--format voc`, `yolo` or `labelme`
    #[arg(long, value_name = "DIR", required_if_eq_any([("format", "voc"), ("format", "yolo"), ("format", "labelme")]))]
    out: Option<PathBuf>,
    /// Also write each picture, with its boxes, labels and scores drawn, into DIR
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
}

#[derive(Args, Clone, Copy)]
pub struct Sizes {
    /// The smallest object to seek, as the side of a square of its area; pictures are enlarged as needed
    /// [default: from the sizes trained on]
    #[arg(long, value_name = "PX", value_parser = clap::value_parser!(u32).range(1..))]
    min_size: Option<u32>,
    /// The largest object to seek [default: the whole picture]
    #[arg(long, value_name = "PX", value_parser = clap::value_parser!(u32).range(1..))]
    max_size: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Style {
    Csv,
    Json,
    Coco,
    CocoResults,
    Voc,
    Yolo,
    Labelme,
}

impl Sizes {
    pub fn sought(self, threshold: f32) -> Sought {
        let [min_size, max_size] = [self.min_size, self.max_size].map(|size| size.map(|size| size as f32));
        Sought { threshold, min_size, max_size }
    }
}

impl Detect {
    /// Gives the boxes that it can, names the other pictures, and then fails if there were any.
    pub fn execute(self) -> Result<()> {
        (self.out.is_none() || matches!(self.format, Style::Voc | Style::Yolo | Style::Labelme))
            .ok_or(SettingError::OutWithoutFiles)?;
        let needs = |flag, formats| SettingError::FlagWithoutFormat { flag, formats };
        (self.coco.is_none() || self.format == Style::CocoResults).ok_or(needs("--coco", "coco-results"))?;
        (!self.counts || matches!(self.format, Style::Csv | Style::Json))
            .ok_or(needs("--counts", "csv or json"))?;
        let ids = self.coco.as_deref().map(CocoIds::read).transpose()?;
        let (detector, sought) = (ocellus::load_detector(&self.model)?, self.sizes.sought(self.threshold));
        detector.check(sought)?;
        let pictures = Pictures::open(&self.paths);
        let inputs = pictures.all();
        let outcomes = detector.detect_each(&inputs, |(source, path)| source.read(path), sought);
        let (mut results, mut origins) = (Vec::new(), Vec::new());
        for ((source, path), outcome) in inputs.into_iter().zip(outcomes) {
            let has_id = ids.iter().try_for_each(|ids| ids.image(&source.locate(path)).map(drop));
            if let Some((shape, found)) = pictures.report(has_id.and(outcome).at(source.locate(path))) {
                results.push(Detections { path: source.locate(path), shape, found });
                origins.push((source, path));
            }
        }

        self.deliver(&results, &detector.labels(), ids)?;
        if let Some(folder) = &self.draw {
            draw(folder, &detector.labels(), &origins, &results)?;
        }
        pictures.verdict()
    }

    fn deliver(&self, results: &[Detections], labels: &[&str], ids: Option<CocoIds>) -> Result<()> {
        match self.format {
            Style::Csv if self.counts => print::text(counts_to_csv(results, labels)),
            Style::Json if self.counts => print::json(&counts_to_json(results, labels)),
            Style::Csv => print::text(detections_to_csv(results)),
            Style::Json => print::json(&results.iter().flat_map(as_json).collect::<Value>()),
            Style::Coco => print::text(detections_to_coco(results, labels)),
            Style::CocoResults => print::json(&coco_results(results, labels, ids.as_ref())?),
            Style::Voc => self.out.iter().try_for_each(|folder| write_voc(results, folder)),
            Style::Yolo => self.out.iter().try_for_each(|folder| write_yolo(results, labels, folder)),
            Style::Labelme => self.out.iter().try_for_each(|folder| write_labelme(results, folder)),
        }
    }
}

fn draw(folder: &Path, labels: &[&str], origins: &[(&Source, &str)], results: &[Detections]) -> Result<()> {
    let mut drawings = Drawings::new(folder);
    for ((source, path), result) in origins.iter().zip(results) {
        let class = |label: &String| labels.iter().position(|known| known == label);
        drawings.add(
            source,
            path,
            result.found.iter().map(|found| {
                (found.rect, class(&found.label), format!("{} {:.2}", found.label, found.score))
            }),
        );
    }
    drawings.write()
}

fn as_json(picture: &Detections) -> impl Iterator<Item = Value> {
    picture.found.iter().map(|Detection { label, rect: Rect { x, y, width, height }, score }| {
        let [x, y, width, height] = [x, y, width, height].map(|value| ocellus::data::rounded(*value));
        json!({ "image": picture.path, "label": label, "x": x, "y": y, "width": width, "height": height, "score": score })
    })
}

fn threshold(text: &str) -> Result<f32> {
    let number =
        if text.eq_ignore_ascii_case("all") { Some(Sought::ALL.threshold) } else { text.parse().ok() };
    number
        .filter(|it| (0.0..=1.0).contains(it))
        .ok_or_else(|| SettingError::Expected { wanted: "a number from 0 to 1, or `all`" }.into())
}
