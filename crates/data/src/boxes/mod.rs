//! Pictures with boxes, from the files that labelling tools write.

mod coco;
mod gather;
mod imglab;
mod opencv;
mod rows;
mod sheet;
mod vet;
mod voc;
mod xml;
mod yolo;

use std::fmt;
use std::path::Path;

use itertools::Itertools;
use ocellus_artifact::Store;
use ocellus_core::{Annotation, ClassId, Dataset, Error, Rect, Result, Sample, Shape, Skipped};
use serde::Serialize;

pub use self::coco::detections_to_coco;
pub use self::rows::detections_to_csv;
use self::sheet::{Mark, Sheet};
pub use self::voc::write_voc;
use crate::duplicates::Groups;
use crate::survey::{Facts, Survey, warn_of};
use crate::{Source, Split, spelling};

pub struct BoxSet {
    /// Its pictures are those of the data set.
    pub source: Source,
    /// Its classes are the boxes' labels. Without a given test split, all samples are in `train`.
    pub dataset: Dataset,
    pub suspects: Vec<Suspect>,
}

/// Something odd in a box file, and what was done about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suspect {
    /// The box file, with the line if it is known, or the picture.
    pub place: String,
    pub cause: String,
}

/// What a detector found in one picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Detections {
    /// As the user would type it: see [`Source::locate`].
    pub path: String,
    pub shape: Shape,
    pub found: Vec<Detection>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Detection {
    pub label: String,
    pub rect: Rect,
    pub score: f32,
}

/// Whether `path` is a box file, or a folder or zip with some in it.
pub fn holds_boxes(path: &Path) -> bool {
    gather::open(path).is_ok_and(|(source, files)| gather::any_holds_boxes(&source, &files))
}

/// Reads a box file, or those in a folder or zip, and checks every box against its picture.
///
/// An odd box is clipped or left out and becomes a suspect; an unreadable picture is skipped. Neither is fatal.
pub fn read_boxes(path: &Path) -> Result<BoxSet> {
    let (set, _) = read_with_facts(path)?;
    warn_of(&set.dataset.skipped);
    if let Some(first) = set.suspects.first() {
        tracing::warn!(
            "`ocellus check` lists {} suspect boxes or files, such as {first}",
            set.suspects.len()
        );
    }
    Ok(set)
}

/// The set, with the facts of its training and then its test samples.
pub(crate) fn read_with_facts(path: &Path) -> Result<(BoxSet, Vec<Facts>)> {
    let (source, files) = gather::open(path)?;
    let mut suspects = Vec::new();
    let sheets = gather::sheets(&source, &files, &mut suspects).map_err(|error| error.at(path.display()))?;
    let paths = sheets.iter().map(|sheet| sheet.picture.as_str()).collect_vec();
    let facts = Survey::new(&source, &paths).examine(None, &Store::forgetful())?;
    let (readable, skipped): (Vec<_>, Vec<_>) = (sheets.into_iter().zip(facts))
        .map(|(sheet, facts)| match facts {
            Ok(facts) => Ok((vet::vetted(sheet, facts.fingerprint.shape, &source, &mut suspects), facts)),
            Err(error) => Err(Skipped { path: sheet.picture, cause: error.cause }),
        })
        .partition_result();
    let (sheets, facts): (Vec<_>, Vec<_>) = readable.into_iter().unzip();
    if sheets.is_empty() {
        let example = skipped.first().map(|Skipped { path, cause }| format!(", such as {path} ({cause})"));
        return Err(Error::new(format!(
            "none of the labelled pictures can be read{}",
            example.unwrap_or_default()
        ))
        .remedy("put the pictures beside their box files, or give a folder that holds both")
        .at(path.display()));
    }
    let dataset = Dataset { skipped, ..dataset(&sheets, &facts) };
    suspects.extend(spelling::lookalikes(&dataset.classes).map(|remark| Suspect::new(source.name(), remark)));
    let source = source.narrowed(sheets.into_iter().map(|sheet| sheet.picture).sorted().collect());
    Ok((BoxSet { source, dataset, suspects }, facts))
}

/// The data set of `sheets`, among which those for training come first.
fn dataset(sheets: &[Sheet], facts: &[Facts]) -> Dataset {
    let labels = sheets.iter().flat_map(|sheet| &sheet.marks).map(|mark| &mark.label);
    let classes = labels.unique().sorted().cloned().collect_vec();
    let annotation = |mark: &Mark| Annotation {
        rect: mark.rect,
        class: ClassId::new(classes.partition_point(|class| *class < mark.label)),
        ignored: mark.ignored,
    };
    let train_count = sheets.partition_point(|sheet| sheet.split != Some(Split::Test));
    // A lone split is all that there is, whatever its name.
    let train_count = if train_count == 0 { sheets.len() } else { train_count };
    let groups =
        Groups::of_copies(&facts.iter().map(|facts| &facts.fingerprint).collect_vec(), train_count, &[]);
    let sample = |(sheet, facts, group): (&Sheet, &Facts, u32)| {
        let boxes = sheet.marks.iter().map(annotation).collect_vec();
        let class = boxes.first().map(|first| first.class).unwrap_or_default();
        Sample { path: sheet.picture.clone(), digest: facts.digest, class, group, boxes }
    };
    let mut train = itertools::izip!(sheets, facts, groups.numbers).map(sample).collect_vec();
    let test = train.split_off(train_count);
    Dataset {
        classes,
        test_given: !test.is_empty(),
        train,
        test,
        test_seen: groups.test_seen,
        ..Dataset::default()
    }
}

impl Suspect {
    fn new(place: &str, cause: impl fmt::Display) -> Self {
        Self { place: place.to_owned(), cause: cause.to_string() }
    }
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.cause)
    }
}

/// To a hundredth of a pixel, which keeps written files short.
pub fn rounded(value: f32) -> f64 {
    (f64::from(value) * 100.0).round() / 100.0
}
