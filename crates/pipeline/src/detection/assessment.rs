//! A detector's figures, galleries and advice, from what it found in pictures with known boxes.

use itertools::Itertools;
use ocellus_artifact::Artifact;
use ocellus_classifier::ModelFile;
use ocellus_core::results::{DetectionMetrics, Gallery, Thumbnail};
use ocellus_core::{Digest, Error, Rect, Result, Sample, outline};
use ocellus_data::{BoxSet, Detection, Window, warp};
use ocellus_detect::{Detector, Judged, Photo, Sought, Verdict, metrics};
use ocellus_report::{GREEN, RED};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const MOST_THUMBNAILS: usize = 16;
const THUMBNAIL_SIDE: usize = 112;
/// A thumbnail's side over the longer side of its box.
const SURROUNDINGS: f32 = 1.6;
/// With fewer objects, a figure is worth a warning.
const FEW_OBJECTS: usize = 30;

#[derive(Serialize, Deserialize)]
pub struct Assessed {
    pub metrics: DetectionMetrics,
    pub galleries: Vec<Gallery>,
    pub advice: Vec<String>,
}

impl Artifact for Assessed {
    const KIND: &'static str = "detections";
}

/// The test split of pictures with boxes, or all of them if they have none.
pub struct TestSet<'a> {
    set: &'a BoxSet,
    samples: &'a [Sample],
}

impl<'a> TestSet<'a> {
    pub fn of(set: &'a BoxSet) -> Self {
        Self { set, samples: if set.dataset.test_given { &set.dataset.test } else { &set.dataset.train } }
    }

    pub fn digest(&self) -> Digest {
        Digest::of_value(&(self.samples, &self.set.dataset.classes, &self.set.dataset.skipped))
    }

    pub fn assess(
        &self,
        file: &ModelFile,
        detector: &Detector,
        sought: Sought,
        iou: f64,
    ) -> Result<Assessed> {
        let (source, (labels, mut advice)) = (&self.set.source, self.labels_for(detector)?);
        let outcomes = detector.detect_each(self.samples, |sample| source.read(&sample.path), sought);
        let seen = |(sample, outcome): (&Sample, Result<_>)| {
            let (shape, found) = outcome.map_err(|error: Error| error.at(source.locate(&sample.path)))?;
            let mut sample = sample.clone();
            sample.boxes.retain(|object| detector.labels().contains(&labels[object.class.index()].as_str()));
            Ok((Photo { source, sample, shape, is_crop: false }, found))
        };
        let (photos, found): (Vec<_>, Vec<_>) =
            self.samples.iter().zip(outcomes).map(seen).collect::<Result<_>>()?;
        advice.extend(super::left_out(source, &self.set.dataset.skipped));
        let repeats = self.samples.iter().filter(|sample| file.has_seen(sample)).count();
        if repeats > 0 {
            let all = self.samples.len();
            advice.push(format!("The detector was trained on {repeats} of the {all} test pictures, so the test figures are too good."));
        }
        let assessed = Assessed::new(photos.iter().zip(found).collect(), &labels, iou, "test")?;
        Ok(Assessed { advice: [advice, assessed.advice].concat(), ..assessed })
    }

    /// What the detector calls each class of the boxes, and a note wherever that is not the same.
    fn labels_for(&self, detector: &Detector) -> Result<(Vec<String>, Vec<String>)> {
        let (classes, known) = (&self.set.dataset.classes, detector.labels().collect_vec());
        let unknown = classes.iter().filter(|class| !known.contains(&class.as_str())).collect_vec();
        match (&known[..], &unknown[..]) {
            (_, []) => Ok((classes.clone(), Vec::new())),
            ([ours], [theirs]) if classes.len() == 1 => Ok((
                vec![(*ours).into()],
                vec![format!("The detector's \"{ours}\" is taken to mean the boxes' \"{theirs}\".")],
            )),
            _ if unknown.len() == classes.len() => Err(Error::new(format!(
                "the detector finds {}, and the boxes are of {}",
                known.join(", "),
                classes.join(", ")
            ))
            .remedy("label the boxes as in training")),
            _ => Ok((
                classes.clone(),
                vec![format!(
                    "The detector does not know {}: those boxes are left out.",
                    unknown.iter().join(", ")
                )],
            )),
        }
    }
}

/// One box to show.
struct Exhibit<'a> {
    photo: &'a Photo<'a>,
    rect: Rect,
    caption: String,
}

impl Assessed {
    /// `kind` says which pictures these are.
    pub fn new(seen: Vec<(&Photo, Vec<Detection>)>, labels: &[String], iou: f64, kind: &str) -> Result<Self> {
        let photos = seen.iter().map(|(photo, _)| *photo).collect_vec();
        let judged = seen
            .into_iter()
            .map(|(photo, found)| Judged::new(photo.shape, found, &photo.boxes(), labels, iou))
            .collect_vec();
        let metrics = metrics(&judged, iou);
        let few = (metrics.objects < FEW_OBJECTS).then(|| {
            format!(
                "The {kind} pictures have only {} objects, so their figures are rough. Label more pictures.",
                metrics.objects
            )
        });
        Ok(Self { metrics, galleries: galleries(&photos, &judged)?, advice: few.into_iter().collect() })
    }
}

fn galleries(photos: &[&Photo], judged: &[Judged]) -> Result<Vec<Gallery>> {
    let is_sure = |found: &Detection| found.score >= Sought::default().threshold;
    let pictures = || photos.iter().copied().zip(judged);
    let missed = pictures().flat_map(|(photo, it)| {
        let is_found = move |object| {
            it.found.iter().any(|(found, verdict)| *verdict == Verdict::Right(object) && is_sure(found))
        };
        let missed = it.objects.iter().enumerate().filter(move |(object, _)| !is_found(*object));
        missed.map(move |(_, (label, rect))| Exhibit { photo, rect: *rect, caption: label.clone() })
    });
    let sure = pictures()
        .flat_map(|(photo, it)| it.found.iter().map(move |(found, verdict)| (photo, found, *verdict)));
    let sure = sure
        .filter(|(_, found, _)| is_sure(found))
        .sorted_by(|a, b| b.1.score.total_cmp(&a.1.score))
        .collect_vec();
    let shown = |right: bool| {
        let chosen = sure.iter().filter(|(_, _, verdict)| (*verdict != Verdict::FalseAlarm) == right);
        let caption = |found: &Detection| format!("{} {:.2}", found.label, found.score);
        chosen
            .map(|&(photo, found, _)| Exhibit { photo, rect: found.rect, caption: caption(found) })
            .collect_vec()
    };
    let weakest = shown(true).into_iter().rev().collect();
    let all = [
        ("Misses", missed.collect(), GREEN),
        ("False alarms", shown(false), RED),
        ("The least sure finds", weakest, RED),
    ];
    all.into_iter().map(|(title, exhibits, colour)| gallery(title, exhibits, colour)).collect()
}

fn gallery(title: &str, exhibits: Vec<Exhibit>, colour: [u8; 3]) -> Result<Gallery> {
    let thumbnail = |Exhibit { photo, rect, caption }: &Exhibit| {
        let (side, pixels) = (SURROUNDINGS * rect.width.max(rect.height), THUMBNAIL_SIDE as f32);
        let window = Window { rect: Rect::around(rect.center(), side, side), ..Window::default() };
        let boxed = Rect::around(
            (pixels / 2.0, pixels / 2.0),
            rect.width * pixels / side,
            rect.height * pixels / side,
        );
        let picture =
            outline(&warp(&photo.picture()?, window, THUMBNAIL_SIDE, THUMBNAIL_SIDE), &[(boxed, colour)]);
        Ok(Thumbnail { path: photo.sample.path.clone(), caption: caption.clone(), picture })
    };
    let thumbnails = exhibits.par_iter().take(MOST_THUMBNAILS).map(thumbnail).collect::<Result<_>>()?;
    Ok(Gallery { title: title.into(), total: exhibits.len(), thumbnails })
}
