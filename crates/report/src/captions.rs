//! Words on a picture's boxes.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use ocellus_core::{Picture, Rect, outline};

use crate::text::printable;

/// A colour copy of the picture with each box's outline, and its caption on a strip above it. Where strips overlap, the
/// earlier box's is seen.
pub fn captioned(picture: &Picture, boxes: &[(Rect, [u8; 3], String)]) -> Picture {
    let drawn = outline(picture, &boxes.iter().map(|(rect, colour, _)| (*rect, *colour)).collect::<Vec<_>>());
    let (shape, mut bytes) = (drawn.shape, drawn.bytes().into_owned());
    let mut paint = |x: f32, y: f32, colour: [u8; 3], share: f32| {
        if (0.0..shape.width as f32).contains(&x) && (0.0..shape.height as f32).contains(&y) {
            let pixel = &mut bytes.as_chunks_mut::<3>().0[y as usize * shape.width + x as usize];
            *pixel = [0, 1, 2]
                .map(|at| (f32::from(pixel[at]) * (1.0 - share) + f32::from(colour[at]) * share) as u8);
        }
    };
    let height = (shape.width.max(shape.height) as f32 / 60.0).round().max(12.0);
    let font =
        FontRef::try_from_slice(dejavu::sans::regular()).expect("the font is sound").into_scaled(height);
    for (rect, colour, caption) in boxes.iter().rev() {
        let glyphs: Vec<_> =
            printable(&format!(" {caption} ")).chars().map(|letter| font.glyph_id(letter)).collect();
        let width: f32 = glyphs.iter().map(|&glyph| font.h_advance(glyph)).sum();
        let (mut x, top) =
            (rect.x.min(shape.width as f32 - width).max(0.0).round(), (rect.y - height).max(0.0).round());
        for (down, across) in itertools::iproduct!(0..height as usize, 0..shape.width.min(width as usize)) {
            paint(x + across as f32, top + down as f32, *colour, 1.0);
        }
        let ink = if 2 * u32::from(colour[1]) + u32::from(colour[0]) > 400 { [0; 3] } else { [255; 3] };
        for glyph in glyphs {
            if let Some(outlined) =
                font.outline_glyph(glyph.with_scale_and_position(height, point(x, top + font.ascent())))
            {
                let corner = outlined.px_bounds().min;
                outlined.draw(|across, down, share| {
                    paint(corner.x + across as f32, corner.y + down as f32, ink, share.min(1.0))
                });
            }
            x += font.h_advance(glyph);
        }
    }
    Picture::from_bytes(shape, bytes)
}

#[cfg(test)]
mod tests {
    use ocellus_core::{RED, Shape};

    use super::*;

    #[test]
    fn a_caption_stays_inside_the_picture_and_shows_its_letters() {
        let black = Picture::from_bytes(Shape::gray(80, 40), vec![0; 3200]);
        let ink = |x, y, caption: &str| {
            let drawn = captioned(&black, &[(Rect { x, y, width: 9.0, height: 9.0 }, RED, caption.into())]);
            drawn.bytes().as_chunks::<3>().0.iter().filter(|pixel| pixel[2] > 128).count()
        };
        assert!(ink(20.0, 20.0, "кот 0.9") > ink(20.0, 20.0, "кот") && ink(20.0, 20.0, "") == 0);
        assert_eq!(ink(75.0, -3.0, "кот 0.9"), ink(20.0, 20.0, "кот 0.9"));
    }
}
