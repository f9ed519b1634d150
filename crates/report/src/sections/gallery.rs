//! Galleries of a person's pictures.

use ocellus_core::results::{Gallery, Thumbnail};

use crate::document::Figure;
use crate::draw::{Cell, Montage};
use crate::text::{count, counted};

pub fn figure(gallery: &Gallery) -> Figure {
    let shown = gallery.thumbnails.len();
    let pictures = counted(gallery.total.max(shown), "picture");
    let note = if shown < gallery.total { format!("{} of {pictures}", count(shown)) } else { pictures };
    Figure::new(&gallery.title, Montage::of_samples(gallery.thumbnails.iter().map(cell).collect())).note(note)
}

pub fn cell(Thumbnail { path, caption, picture }: &Thumbnail) -> Cell {
    Cell { picture: picture.clone(), caption: caption.clone(), source: path.clone() }
}
