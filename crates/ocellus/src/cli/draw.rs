//! Copies of pictures with boxes or heat maps drawn on them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ocellus::Result;
use ocellus::artifact::write_atomically;
use ocellus::core::{At, Picture, Rect};
use ocellus::data::names::DRAWING;
use ocellus::data::{Source, decode_to_show, encode_png};
use ocellus_report::captioned;
use rayon::prelude::*;

/// By class, in turn. They stand out on most photos and from each other.
#[rustfmt::skip]
const COLOURS: [[u8; 3]; 12] = [
    [235, 30, 30], [30, 200, 90], [40, 120, 255], [255, 200, 0], [220, 60, 220], [0, 210, 220],
    [255, 130, 0], [120, 60, 220], [170, 230, 40], [255, 160, 190], [0, 120, 120], [140, 80, 30],
];
const IGNORED: [u8; 3] = [160; 3];

/// Pictures on their way into a folder, where each gets a name of its own.
pub struct Drawings<'a> {
    folder: &'a Path,
    names: HashSet<String>,
    drawings: Vec<Drawing<'a>>,
}

struct Drawing<'a> {
    source: &'a Source,
    path: &'a str,
    draw: Box<dyn Fn(&Picture) -> Picture + Sync>,
    target: PathBuf,
}

impl<'a> Drawings<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, names: HashSet::new(), drawings: Vec::new() }
    }

    /// Each box comes with the position of its class, without which it is drawn grey, and its caption.
    pub fn add(
        &mut self,
        source: &'a Source,
        path: &'a str,
        boxes: impl Iterator<Item = (Rect, Option<usize>, String)>,
    ) {
        self.add_drawn_by(source, path, with_boxes(boxes));
    }

    pub fn add_drawn_by(
        &mut self,
        source: &'a Source,
        path: &'a str,
        draw: impl Fn(&Picture) -> Picture + Sync + 'static,
    ) {
        let target = self.claim(path.as_ref(), DRAWING);
        self.drawings.push(Drawing { source, path, draw: Box::new(draw), target });
    }

    /// Where the drawn copy of a video goes.
    pub fn film(&mut self, video: &Path) -> PathBuf {
        self.claim(video, ocellus::video::DRAWING)
    }

    fn claim(&mut self, path: &Path, ending: &str) -> PathBuf {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut names = std::iter::once(format!("{stem}{ending}"))
            .chain((2..).map(|number| format!("{stem}-{number}{ending}")));
        self.folder
            .join(names.find(|name| self.names.insert(name.to_lowercase())).expect("numbers do not run out"))
    }

    pub fn write(&self) -> Result<()> {
        self.drawings.par_iter().try_for_each(|Drawing { source, path, draw, target }| {
            let picture =
                source.read(path).and_then(|bytes| decode_to_show(&bytes)).at(source.locate(path))?;
            write_atomically(target, &encode_png(&draw(&picture)))
        })
    }
}

/// What draws such boxes as [`Drawings::add`] takes.
pub fn with_boxes<I: Iterator<Item = (Rect, Option<usize>, String)>>(
    boxes: I,
) -> Box<dyn Fn(&Picture) -> Picture + Sync> {
    let boxes: Vec<_> =
        boxes.map(|(rect, class, caption)| (rect, class.map_or(IGNORED, colour), caption)).collect();
    Box::new(move |picture| captioned(picture, &boxes))
}

/// Each round through the colours is darker than the one before, for four rounds.
fn colour(class: usize) -> [u8; 3] {
    let shade = 1.0 - 0.2 * (class / COLOURS.len() % 4) as f32;
    COLOURS[class % COLOURS.len()].map(|value| (f32::from(value) * shade) as u8)
}
