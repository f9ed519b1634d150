//! What every reader of box files produces.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use ocellus_core::Rect;
use ocellus_dataset::Split;

/// By the path of their picture.
pub type Records = BTreeMap<String, Record>;

/// What a box file says of one picture.
#[derive(Debug, Default)]
pub struct Record {
    /// As written until it is found, and then relative to the source.
    pub picture: String,
    /// A folder that the picture may lie in, though its written path leaves it out.
    pub folder: String,
    /// The width and height that the boxes were drawn on, if stated.
    pub size: Option<[f32; 2]>,
    pub units: Units,
    pub split: Option<Split>,
    /// Its cell in a table's `group` column; empty if there is none.
    pub group: String,
    pub boxes: Vec<LabelledBox>,
    /// Whether some object could not be read, so that a lack of boxes does not make it a background.
    pub has_faults: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Units {
    /// Of the picture as a viewer shows it.
    #[default]
    Pixels,
    /// Before the turn that EXIF asks for.
    StoredPixels,
    /// Of the width and the height.
    Shares,
}

/// One box as its file gives it. A file may hold millions, so they share their texts.
#[derive(Debug)]
pub struct LabelledBox {
    pub label: Arc<str>,
    pub rect: Rect,
    pub ignored: bool,
    pub place: Place,
}

/// Such as `a.txt, line 3`.
#[derive(Clone, Debug)]
pub struct Place {
    /// All but the number.
    pub start: Arc<String>,
    pub number: usize,
}

impl Record {
    pub fn of(picture: &str) -> Self {
        Self { picture: picture.into(), ..Self::default() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.start, self.number)
    }
}
