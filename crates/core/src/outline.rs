//! Boxes drawn on their picture.

use crate::{Picture, Rect, Shape};

/// What was detected.
pub const RED: [u8; 3] = [235, 30, 30];
/// What is really there.
pub const GREEN: [u8; 3] = [30, 200, 90];

/// A colour copy of the picture with each box's outline in its colour. Lines are thicker on larger pictures,
/// and the part of a box that lies outside is left out.
pub fn outline(picture: &Picture, boxes: &[(Rect, [u8; 3])]) -> Picture {
    let Shape { width, height, .. } = picture.shape;
    let mut bytes = picture.rgb_bytes().into_owned();
    let (pixels, _) = bytes.as_chunks_mut::<3>();
    let mut fill = |left: f32, top: f32, right: f32, bottom: f32, colour| {
        let [left, right] = [left, right].map(|x| (x.round() as usize).min(width));
        let [top, bottom] = [top, bottom].map(|y| (y.round() as usize).min(height));
        (top..bottom).for_each(|y| pixels[y * width..][left..right.max(left)].fill(colour));
    };
    let line = (width.max(height) as f32 / 500.0).round().max(1.0);
    for &(Rect { x, y, width, height }, colour) in boxes {
        let (right, bottom) = (x + width, y + height);
        fill(x, y, right, y + line, colour);
        fill(x, bottom - line, right, bottom, colour);
        fill(x, y, x + line, bottom, colour);
        fill(right - line, y, right, bottom, colour);
    }
    Picture::from_bytes(Shape::rgb(width, height), bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(x: f32, y: f32, width: f32, height: f32) -> String {
        let black = Picture::from_bytes(Shape::gray(5, 4), vec![0; 20]);
        let drawn = outline(&black, &[(Rect { x, y, width, height }, [9, 0, 0])]);
        let reds = |row: &[u8]| row.iter().step_by(3).map(u8::to_string).collect::<String>();
        drawn.bytes().chunks(15).map(reds).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_box_is_outlined_from_inside() {
        assert_eq!(drawn(1.0, 0.0, 4.0, 3.0), "09999 09009 09999 00000");
    }

    #[test]
    fn a_box_is_clipped_at_the_border() {
        assert_eq!(drawn(-3.0, 1.0, 6.0, 99.0), "00000 99900 00900 00900");
        assert_eq!(drawn(f32::NAN, 7.0, -2.0, 1e30), "00000 00000 00000 00000");
    }
}
