//! Holding boxes against their picture.

use std::collections::HashSet;

use image::metadata::Orientation;
use ocellus_core::{Rect, Shape};

use super::Suspect;
use super::sheet::{Mark, Sheet, between, sized};
use crate::Source;
use crate::decode::header;

/// The sheet with its boxes in pixels of the upright picture, and inside it.
pub fn vetted(mut sheet: Sheet, shape: Shape, source: &Source, suspects: &mut Vec<Suspect>) -> Sheet {
    let size = [shape.width as f32, shape.height as f32];
    match sheet.size.filter(|stated| stated.iter().all(|&side| side > 0.0)) {
        _ if sheet.is_relative => scale(&mut sheet, size),
        Some(stated) if stated != size => suspects.extend(reconcile(&mut sheet, stated, size, source)),
        _ => {}
    }
    let mut seen = HashSet::new();
    sheet.marks.retain_mut(|mark| {
        let (is_kept, fault) = match clip(mark, size) {
            Ok(_) if !seen.insert(format!("{} {:?}", mark.label, mark.rect)) => {
                (false, Some("is given twice; kept once"))
            }
            Ok(fault) => (true, fault),
            Err(fault) => (false, Some(fault)),
        };
        suspects.extend(
            fault.map(|fault| Suspect::new(&mark.place, format!("a box in {} {fault}", sheet.picture))),
        );
        is_kept
    });
    sheet
}

/// Carries the boxes over from a picture of the `stated` size, where it is clear how.
fn reconcile(sheet: &mut Sheet, stated: [f32; 2], size: [f32; 2], source: &Source) -> Option<Suspect> {
    let orientation =
        source.read(&sheet.picture).and_then(|bytes| header(&bytes)).map(|(_, orientation)| orientation);
    if let Some(orientation) =
        orientation.ok().filter(|turn| turn.to_exif() >= 5 && stated == [size[1], size[0]])
    {
        sheet.marks.iter_mut().for_each(|mark| mark.rect = turned(mark.rect, orientation, size));
        return None;
    }
    let factors = [size[0] / stated[0], size[1] / stated[1]];
    let was_resized = (factors[0] / factors[1] - 1.0).abs() < 0.02;
    if was_resized {
        scale(sheet, factors);
    }
    let outcome = if was_resized { "scaled to fit" } else { "taken as they are" };
    let ([width, height], [stated_width, stated_height]) = (size, stated);
    let cause = format!(
        "it is {width} x {height}, and its boxes are for {stated_width} x {stated_height}; {outcome}"
    );
    Some(Suspect::new(&sheet.picture, cause))
}

/// A box that was drawn on the stored pixels of a picture that EXIF turns by a quarter.
fn turned(Rect { x, y, width, height }: Rect, orientation: Orientation, size: [f32; 2]) -> Rect {
    let exif = orientation.to_exif();
    let left = if matches!(exif, 6 | 7) { size[0] - y - height } else { y };
    let top = if matches!(exif, 7 | 8) { size[1] - x - width } else { x };
    sized([left, top, height, width])
}

fn scale(sheet: &mut Sheet, [across, down]: [f32; 2]) {
    for Mark { rect, .. } in &mut sheet.marks {
        *rect = sized([rect.x * across, rect.y * down, rect.width * across, rect.height * down]);
    }
}

/// Clips a box to the picture. Gives what is odd about it, which is an error if nothing usable is left.
fn clip(mark: &mut Mark, [width, height]: [f32; 2]) -> Result<Option<&'static str>, &'static str> {
    let given = mark.rect;
    if given.width.min(given.height) < 1.0 {
        return Err("is less than a pixel wide or high; left out");
    }
    let (right, bottom) = (given.x + given.width, given.y + given.height);
    let overhang = (-given.x).max(-given.y).max(right - width).max(bottom - height);
    if overhang > 0.0 {
        mark.rect = given.intersection(between([0.0, 0.0, width, height]));
    }
    let Rect { width: across, height: down, .. } = mark.rect;
    if !(across >= 1.0 && down >= 1.0) {
        return Err("lies outside the picture; left out");
    }
    // Tools round, and count from 0 or from 1: a slight overhang is normal.
    Ok(if overhang > 1.0 + 0.01 * width.max(height) {
        Some("reaches beyond the picture; clipped")
    } else if across.max(down) < 4.0 {
        Some("is tiny, and may be a stray click")
    } else {
        None
    })
}
