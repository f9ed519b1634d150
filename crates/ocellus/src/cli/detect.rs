//! `ocellus detect`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use ocellus::core::{At, Rect, SettingError};
use ocellus::data::{
    CocoIds, Detection, Detections, coco_results, counts_to_csv, counts_to_json, detections_to_coco,
    detections_to_csv, tracks_to_csv, write_labelme, write_voc, write_yolo,
};
use ocellus::{Detector, Result, Sought, Tracker};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::draw::{Drawings, with_boxes};
use super::pictures::Pictures;
use super::print;
use super::rows::Rows;
use super::videos::Playback;

#[derive(Args)]
pub struct Detect {
    /// A detector's .ocellus file, or that of a fault finder or of a classifier of two classes
    model: PathBuf,
    /// Pictures, videos, folders (searched to any depth) or archives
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
    /// Follow each object through a video, with a column `id`; --counts then counts the different objects of each video
    #[arg(long)]
    track: bool,
    #[command(flatten)]
    playback: Playback,
    /// The folder for the files of `--format voc`, `yolo` or `labelme`
    #[arg(long, value_name = "DIR", required_if_eq_any([("format", "voc"), ("format", "yolo"), ("format", "labelme")]))]
    out: Option<PathBuf>,
    /// Also write each picture or video, with its boxes, labels and scores drawn, into DIR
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
        let pictures = Pictures::open(&self.paths, self.playback.videos);
        let (inputs, is_table) = (pictures.all(), matches!(self.format, Style::Csv | Style::Json));
        (is_table || pictures.videos.is_empty()).ok_or(SettingError::FormatForPictures)?;
        (!self.track || inputs.is_empty())
            .ok_or(SettingError::NotFor { flag: "--track", model: "picture" })?;
        let outcomes = detector.detect_each(&inputs, |(source, path)| source.read(path), sought);
        let (mut results, mut origins) = (Vec::new(), Vec::new());
        for ((source, path), outcome) in inputs.into_iter().zip(outcomes) {
            let has_id = ids.iter().try_for_each(|ids| ids.image(&source.locate(path)).map(drop));
            if let Some((shape, found)) = pictures.report(has_id.and(outcome).at(source.locate(path))) {
                results.push(Detections { path: source.locate(path), shape, found });
                origins.push((source, path));
            }
        }

        let labels = &detector.labels();
        let mut rows = is_table
            .then(|| Rows::start(self.format == Style::Json, self.csv(&[], &[], labels)))
            .transpose()?;
        match &mut rows {
            Some(rows) => self.print(rows, &results, &[], labels)?,
            None => self.write(&results, labels, ids)?,
        }
        let mut drawings = self.draw.as_deref().map(Drawings::new);
        if let Some(drawings) = &mut drawings {
            for ((source, path), result) in origins.into_iter().zip(&results) {
                drawings.add(source, path, captions(&result.found, &[], labels));
            }
            drawings.write()?;
        }
        if let Some(mut rows) = rows {
            for video in &pictures.videos {
                let target = drawings.as_mut().map(|it| it.film(video));
                pictures.report(self.search_video(&detector, video, target, &mut rows));
            }
            rows.finish()?;
        }
        pictures.verdict()
    }

    fn search_video(
        &self,
        detector: &Detector,
        video: &Path,
        target: Option<PathBuf>,
        rows: &mut Rows,
    ) -> Result<()> {
        let (sought, labels) = (self.sizes.sought(self.threshold), &detector.labels());
        let (mut tracker, counts_objects) = (self.track.then(Tracker::default), self.track && self.counts);
        // The first sight of each object.
        let mut objects = None::<Detections>;
        let outcome = self.playback.play(video, target, |frames, names, film| {
            let all: Vec<_> =
                frames.par_iter().map(|frame| detector.detect(&frame.picture, sought)).collect();
            for ((frame, path), found) in frames.iter().zip(names).zip(all) {
                let result = Detections { path, shape: frame.picture.shape, found: found? };
                let ids =
                    tracker.as_mut().map_or_default(|it| it.follow(frame.time.as_secs_f64(), &result.found));
                film.add(frame, with_boxes(captions(&result.found, &ids, labels)))?;
                if counts_objects {
                    let none =
                        || Detections { path: video.display().to_string(), found: Vec::new(), ..result };
                    let objects = &mut objects.get_or_insert_with(none).found;
                    let known = objects.len();
                    objects.extend(
                        result.found.into_iter().zip(ids).filter(|(_, id)| *id > known).map(|(it, _)| it),
                    );
                } else {
                    self.print(rows, &[result], &ids, labels)?;
                }
            }
            Ok(())
        });
        self.print(rows, objects.as_slice(), &[], labels).and(outcome)
    }

    /// With `--track`, there is one of the `ids` for each box.
    fn print(&self, rows: &mut Rows, results: &[Detections], ids: &[usize], labels: &[&str]) -> Result<()> {
        let boxes = || {
            let mut boxes: Vec<_> = results.iter().flat_map(as_json).collect();
            boxes.iter_mut().zip(ids).for_each(|(row, &id)| row["id"] = id.into());
            boxes.into()
        };
        rows.add(
            || self.csv(results, ids, labels),
            || if self.counts { counts_to_json(results, labels) } else { boxes() },
        )
    }

    fn csv(&self, results: &[Detections], ids: &[usize], labels: &[&str]) -> String {
        match (self.counts, self.track) {
            (true, _) => counts_to_csv(results, labels),
            (_, true) => tracks_to_csv(results, ids),
            _ => detections_to_csv(results),
        }
    }

    fn write(&self, results: &[Detections], labels: &[&str], ids: Option<CocoIds>) -> Result<()> {
        match self.format {
            Style::Csv | Style::Json => unreachable!("a table is printed row by row"),
            Style::Coco => print::text(detections_to_coco(results, labels)),
            Style::CocoResults => print::json(&coco_results(results, labels, ids.as_ref())?),
            Style::Voc => self.out.iter().try_for_each(|folder| write_voc(results, folder)),
            Style::Yolo => self.out.iter().try_for_each(|folder| write_yolo(results, labels, folder)),
            Style::Labelme => self.out.iter().try_for_each(|folder| write_labelme(results, folder)),
        }
    }
}

fn captions(
    found: &[Detection],
    ids: &[usize],
    labels: &[&str],
) -> impl Iterator<Item = (Rect, Option<usize>, String)> {
    found.iter().enumerate().map(|(at, Detection { label, rect, score })| {
        let id = ids.get(at).map_or_default(|id| format!(" #{id}"));
        (*rect, labels.iter().position(|known| known == label), format!("{label}{id} {score:.2}"))
    })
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
