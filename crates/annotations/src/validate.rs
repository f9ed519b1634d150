//! Holding boxes against their picture.

use std::collections::HashSet;

use ocellus_core::{DataError, Rect, Result, Shape, Skipped};
use ocellus_dataset::{Source, Suspect};
use ocellus_picture::header;

use crate::geometry::{between, sized};
use crate::record::{LabelledBox, Record, Units};

/// A pixel, less what is lost when shares are rounded.
const LEAST_SIDE: f32 = 0.98;

/// The record with its boxes in pixels of the upright picture, and inside it.
pub fn validate(mut record: Record, shape: Shape, source: &Source, suspects: &mut Vec<Suspect>) -> Record {
    let size = [shape.width as f32, shape.height as f32];
    suspects.extend(reconcile(&mut record, size, source));
    let mut seen = HashSet::new();
    record.boxes.retain_mut(|object| {
        let clipped = clip(object, size);
        let Rect { x, y, width, height } = object.rect;
        let (is_kept, fault) = match clipped {
            Ok(_) if !seen.insert((object.label.clone(), [x, y, width, height].map(f32::to_bits))) => {
                (false, Some("is given twice; kept once"))
            }
            Ok(fault) => (true, fault),
            Err(fault) => (false, Some(fault)),
        };
        let suspect =
            |fault| Suspect::new(&object.place.to_string(), format!("a box in {} {fault}", record.picture));
        suspects.extend(fault.map(suspect));
        is_kept
    });
    record
}

/// Refuses a set of which nothing is left, with the first cause. One that has only backgrounds is sound.
pub fn check_usable<'a>(
    mut records: impl ExactSizeIterator<Item = &'a Record>,
    skipped: &[Skipped],
    suspects: &[Suspect],
) -> Result<()> {
    let is_empty = records.len() == 0;
    match (skipped.first(), suspects.first()) {
        _ if records.any(|record| !record.boxes.is_empty()) => Ok(()),
        (None, Some(Suspect { place, cause })) => {
            Err(DataError::NoUsableBoxes { place: place.clone(), cause: cause.replace("; left out", "") }
                .into())
        }
        (example, _) if is_empty || example.is_some() => {
            Err(DataError::NoBoxedPictures { example: example.cloned() }.into())
        }
        _ => Ok(()),
    }
}

/// Carries the boxes over to the upright picture of this `size`, where it is clear how.
fn reconcile(record: &mut Record, size: [f32; 2], source: &Source) -> Option<Suspect> {
    let stated = record.size.filter(|stated| stated.iter().all(|&side| side > 0.0));
    match record.units {
        Units::Shares => {
            scale(record, size);
            return None;
        }
        Units::Pixels if stated.is_none_or(|stated| stated == size) => return None,
        _ => {}
    }
    let exif = source.read(&record.picture).and_then(|bytes| Ok(header(&bytes)?.1.to_exif())).unwrap_or(1);
    let stored = if exif >= 5 { [size[1], size[0]] } else { size };
    let stated = stated.unwrap_or(stored);
    if stated == stored {
        record.boxes.iter_mut().for_each(|object| object.rect = turned(object.rect, exif, size));
    }
    if stated == stored || stated == size {
        return None;
    }
    let factors = [size[0] / stated[0], size[1] / stated[1]];
    let was_resized = (factors[0] / factors[1] - 1.0).abs() < 0.02;
    if was_resized {
        scale(record, factors);
    }
    let outcome = if was_resized { "scaled to fit" } else { "taken as they are" };
    let ([width, height], [stated_width, stated_height]) = (size, stated);
    let cause = format!(
        "it is {width} x {height}, and its boxes are for {stated_width} x {stated_height}; {outcome}"
    );
    Some(Suspect::new(&record.picture, cause))
}

/// A box that was drawn on the stored pixels, in the picture of this upright `size`.
fn turned(rect: Rect, exif: u8, size: [f32; 2]) -> Rect {
    let Rect { x, y, width, height } =
        if exif >= 5 { sized([rect.y, rect.x, rect.height, rect.width]) } else { rect };
    let left = if matches!(exif, 2 | 3 | 6 | 7) { size[0] - x - width } else { x };
    let top = if matches!(exif, 3 | 4 | 7 | 8) { size[1] - y - height } else { y };
    sized([left, top, width, height])
}

fn scale(record: &mut Record, [across, down]: [f32; 2]) {
    record.boxes.iter_mut().for_each(|object| object.rect = object.rect.scaled(across, down));
}

/// Clips a box to the picture. Gives what is odd about it, which is an error if nothing usable is left.
fn clip(object: &mut LabelledBox, [width, height]: [f32; 2]) -> Result<Option<&'static str>, &'static str> {
    let given = object.rect;
    if given.width.min(given.height) < LEAST_SIDE {
        return Err("is less than a pixel wide or high; left out");
    }
    let (right, bottom) = (given.x + given.width, given.y + given.height);
    let overhang = (-given.x).max(-given.y).max(right - width).max(bottom - height);
    if overhang > 0.0 {
        object.rect = given.intersection(between([0.0, 0.0, width, height]));
    }
    let Rect { width: across, height: down, .. } = object.rect;
    if !(across >= LEAST_SIDE && down >= LEAST_SIDE && (right + bottom).is_finite()) {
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
