//! Boxes drawn on their picture.

use ocellus_core::{Picture, Prepare, Rect};

use crate::prepare;

/// A colour copy of the picture with each rectangle's outline in its colour, thicker on larger pictures.
pub fn outline(picture: &Picture, rects: &[(Rect, [u8; 3])]) -> Picture {
    let colored = prepare(picture.clone(), &[Prepare::Rgb]);
    let (shape, mut bytes) = (colored.shape, colored.bytes().into_owned());
    let thickness = 1 + shape.width.max(shape.height) / 500;
    let span = |start: f32, length: f32, side: usize| {
        [start, start + length].map(|end| (end.round() as usize).min(side))
    };
    for &(rect, color) in rects {
        let ([left, right], [top, bottom]) =
            (span(rect.x, rect.width, shape.width), span(rect.y, rect.height, shape.height));
        for y in top..bottom {
            let row = &mut bytes.as_chunks_mut().0[y * shape.width..][left..right.max(left)];
            let is_edge = y < top + thickness || y + thickness >= bottom;
            let ends = if is_edge { row.len() } else { thickness.min(row.len()) };
            row[..ends].fill(color);
            row.iter_mut().rev().take(ends).for_each(|pixel| *pixel = color);
        }
    }
    Picture::from_bytes(shape, bytes)
}
