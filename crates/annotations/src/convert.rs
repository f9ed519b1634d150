//! Boxes from any format that we read to one that we write.

use std::fmt;
use std::path::Path;

use itertools::Itertools;
use ocellus_artifact::write_atomically;
use ocellus_core::{At, Rect, Result, Skipped};
use ocellus_dataset::{Source, Split, Suspect, names};
use ocellus_picture::peek;
use rayon::prelude::*;
use serde::Deserialize;

use crate::collect;
use crate::record::{LabelledBox, Record};
use crate::scope::Scope;
use crate::validate::{check_usable, validate};
use crate::write::folder::{Stems, is_lacking};
use crate::write::labelled::{Labelled, Object, folder_of, rounded};
use crate::write::{coco, csv, voc, yolo};

/// A set of boxes as training would read it. Of its pictures only the headers are looked at.
pub struct Conversion {
    source: Source,
    /// With their paths in the source.
    pictures: Vec<Labelled>,
    labels: Vec<String>,
    pub suspects: Vec<Suspect>,
    /// The pictures that are missing or unreadable.
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Csv,
    Coco,
    Voc,
    Yolo,
}

/// Something that the written files do not keep.
#[derive(Debug, PartialEq)]
pub enum Loss {
    DifficultMarks { boxes: usize },
    Fractions { boxes: usize },
    Groups,
    Subfolders,
    Names { pictures: usize, example: [String; 2] },
}

impl Conversion {
    pub fn open(path: &Path) -> Result<Self> {
        let (scope, mut suspects) = (Scope::open(path)?.without_masks(), Vec::new());
        let (records, source) = (collect::records(&scope, &mut suspects).at(path.display())?, scope.source);
        let examine = |record: Record| match source.read(&record.picture).and_then(|bytes| peek(&bytes)) {
            Ok(shape) => {
                let mut suspects = Vec::new();
                Ok((validate(record, shape, &source, &mut suspects), shape, suspects))
            }
            Err(error) => Err(Skipped { path: record.picture, cause: error.cause }),
        };
        let (mut readable, skipped): (Vec<_>, Vec<_>) =
            records.into_par_iter().map(examine).collect::<Vec<_>>().into_iter().partition_result();
        readable.iter_mut().for_each(|(.., found)| suspects.append(found));
        check_usable(readable.iter().map(|(record, ..)| record), &skipped, &suspects).at(path.display())?;

        // Beside a split, a picture without one is trained on.
        let usual = readable.iter().any(|(record, ..)| record.split.is_some()).then_some(Split::Train);
        let object = |LabelledBox { label, rect, ignored, .. }| Object { label, rect, ignored, score: None };
        let labelled = |(Record { picture: path, split, group, boxes, .. }, shape, _)| Labelled {
            path,
            shape,
            split: split.or(usual),
            group,
            objects: boxes.into_iter().map(object).collect(),
        };
        let pictures = readable.into_iter().map(labelled).collect_vec();
        let labels = pictures
            .iter()
            .flat_map(|it| &it.objects)
            .map(|it| &*it.label)
            .unique()
            .sorted()
            .map_into()
            .collect();
        Ok(Self { source, pictures, labels, suspects, skipped })
    }

    /// One table, which names the pictures where they are.
    pub fn into_csv(mut self) -> String {
        self.locate();
        self.table()
    }

    /// One file, which names the pictures where they are and gives each its `split`.
    pub fn into_coco(mut self) -> (String, Vec<Loss>) {
        self.locate();
        let labels = self.labels.iter().map(String::as_str).collect_vec();
        (coco::data_set(&self.pictures.iter().collect_vec(), &labels, |path| path), self.losses(Target::Coco))
    }

    /// Writes the box files and copies of the pictures. If a file is there with another content, it writes nothing.
    pub fn write(mut self, target: Target, folder: &Path) -> Result<Vec<Loss>> {
        let mut losses = self.losses(target);
        let origins = self.place(target, &mut losses);
        let labels = self.labels.clone();
        let labels = labels.iter().map(String::as_str).collect_vec();
        let texts = match target {
            Target::Csv => vec![("boxes.csv".into(), self.table())],
            Target::Coco => coco::files(&self.pictures, &labels),
            Target::Voc => voc::files(&self.pictures),
            Target::Yolo => yolo::files(&self.pictures, &labels),
        };
        let paths = self.pictures.iter().map(|it| &it.path).chain(texts.iter().map(|it| &it.0));
        let paths = paths.map(|path| folder.join(path)).collect_vec();
        let content = |at: usize| match origins.get(at) {
            Some(origin) => self.source.read(origin).at(self.source.locate(origin)),
            None => Ok(texts[at - origins.len()].1.clone().into_bytes()),
        };
        let lacking = paths.par_iter().enumerate().map(|(at, path)| is_lacking(path, || content(at)));
        let lacking: Vec<bool> = lacking.collect::<Vec<_>>().into_iter().try_collect()?;
        let lacking = paths.par_iter().enumerate().filter(|(at, _)| lacking[*at]);
        lacking.try_for_each(|(at, path)| write_atomically(path, &content(at)?))?;
        Ok(losses)
    }

    fn locate(&mut self) {
        self.pictures.iter_mut().for_each(|picture| picture.path = self.source.locate(&picture.path));
    }

    /// The table is our own format, so beside training pictures and no test split, validation ones are the test.
    fn table(&mut self) -> String {
        let has = |split| self.pictures.iter().any(|picture| picture.split == Some(split));
        if has(Split::Train) && !has(Split::Test) {
            self.pictures.iter_mut().for_each(|it| it.split = it.split.map(|split| split.settled(false)));
        }
        csv::table(&self.pictures)
    }

    /// Gives each picture its path in the written folder, and returns those in the source.
    fn place(&mut self, target: Target, losses: &mut Vec<Loss>) -> Vec<String> {
        let folders = self.pictures.iter().map(|it| (it.split, names::parent(&it.path))).unique();
        losses.extend((!folders.map(|(split, _)| split).all_unique()).then_some(Loss::Subfolders));
        let (mut stems, mut renamed) = (Stems::default(), Vec::new());
        let place = |picture: &mut Labelled| {
            let folder =
                if target == Target::Voc { "JPEGImages".into() } else { folder_of("images", picture.split) };
            let (name, stem) = (names::file_name(&picture.path), names::stem(&picture.path));
            let claimed = stems.claim(&folder, stem);
            let path = format!("{folder}/{claimed}{}", &name[stem.len()..]);
            renamed.extend((claimed != stem).then(|| [picture.path.clone(), path.clone()]));
            std::mem::replace(&mut picture.path, path)
        };
        let origins = self.pictures.iter_mut().map(place).collect();
        losses.extend(
            renamed.first().map(|first| Loss::Names { pictures: renamed.len(), example: first.clone() }),
        );
        origins
    }

    fn losses(&self, target: Target) -> Vec<Loss> {
        let count = |is_lost: fn(&Object) -> bool| {
            Some(self.pictures.iter().flat_map(|it| &it.objects).filter(|it| is_lost(it)).count())
                .filter(|&it| it > 0)
        };
        let has_fractions = |&Object { rect: Rect { x, y, width, height }, .. }: &Object| {
            [x, y, width, height].iter().any(|&value| rounded(value).fract() != 0.0)
        };
        let own = match target {
            Target::Yolo => count(|object| object.ignored).map(|boxes| Loss::DifficultMarks { boxes }),
            Target::Voc => count(has_fractions).map(|boxes| Loss::Fractions { boxes }),
            Target::Csv | Target::Coco => None,
        };
        let loses_groups = target != Target::Csv && self.pictures.iter().any(|it| !it.group.is_empty());
        own.into_iter().chain(loses_groups.then_some(Loss::Groups)).collect()
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DifficultMarks { boxes } => {
                write!(
                    f,
                    "YOLO cannot mark a box as difficult, so such boxes are written as ordinary ones ({boxes} in all)"
                )
            }
            Self::Fractions { boxes } => {
                write!(f, "VOC has whole pixels, so boxes are rounded ({boxes} in all)")
            }
            Self::Groups => write!(f, "only CSV keeps the column `group`"),
            Self::Subfolders => {
                write!(f, "the pictures of a split are put into one folder, without their subfolders")
            }
            Self::Names { pictures, example: [from, to] } => {
                write!(f, "pictures are renamed ({pictures} in all), such as {from}, which is now {to}")
            }
        }
    }
}
