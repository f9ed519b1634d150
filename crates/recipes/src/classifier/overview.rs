//! What the recipe knows of a data set. It comes from the list of files and a few training pictures.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use ocellus_core::{Prepare, Shape};
use ocellus_dataset::{Entry, Grouping, Layout, Source, Split};
use ocellus_picture::{common_range, extent, load, peek, with_range};

const LOOKS: usize = 100;
/// JPEG leaves up to this much colour in a grey picture.
const GREY_TOLERANCE: u8 = 4;

pub struct Overview {
    pub classes: BTreeMap<String, Count>,
    pub has_test: bool,
    /// Of the readable ones among some evenly spaced pictures.
    pub shapes: Vec<Shape>,
    pub in_colour: bool,
}

#[derive(Clone, Copy)]
pub struct Count {
    pub pictures: usize,
    /// The parts that a split can put on different sides.
    pub groups: usize,
}

impl Overview {
    /// Unreadable pictures are passed over: the run reports them.
    pub fn of(source: &Source, grouping: Grouping) -> Self {
        let layout = Layout::of(source);
        let training = layout.entries.iter().filter(|entry| entry.split == Split::Train).collect_vec();
        let (mut shapes, mut in_colour) = (Vec::new(), false);
        for entry in training.iter().step_by(training.len().div_ceil(LOOKS).max(1)) {
            let Ok(bytes) = source.read(&entry.path) else { continue };
            let Ok(shape) = peek(&bytes) else { continue };
            in_colour = in_colour || (shape.channels > 1 && shows_colour(&bytes));
            shapes.push(shape);
        }
        let by_class = training.into_iter().into_group_map_by(|entry| entry.label.clone());
        let classes = by_class.into_iter().map(|(class, entries)| (class, Count::of(&entries, grouping)));
        Self { classes: classes.collect(), has_test: layout.has_test(), shapes, in_colour }
    }

    pub fn pictures(&self) -> usize {
        self.classes.values().map(|count| count.pictures).sum()
    }
}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.in_colour { "colour" } else { "grey" };
        write!(f, "{} {kind} pictures in {} classes", self.pictures(), self.classes.len())
    }
}

impl Count {
    fn of(entries: &[&Entry], grouping: Grouping) -> Self {
        let in_folder = |entry: &&&Entry| grouping == Grouping::Folder && !entry.folder.is_empty();
        let (together, alone): (Vec<&&Entry>, Vec<_>) = entries.iter().partition(in_folder);
        let folders = together.iter().map(|entry| &entry.folder).unique().count();
        Self { pictures: entries.len(), groups: folders + alone.len() }
    }
}

/// Grey pictures are often saved with three channels.
fn shows_colour(bytes: &[u8]) -> bool {
    let is_coloured =
        |&[red, green, blue]: &[u8; 3]| red.abs_diff(green).max(blue.abs_diff(green)) > GREY_TOLERANCE;
    load(
        bytes,
        &with_range(&[Prepare::Rgb, Prepare::Resize([64, 64])], common_range(extent(bytes).as_slice())),
    )
    .is_ok_and(|picture| picture.bytes().as_chunks().0.iter().any(is_coloured))
}
