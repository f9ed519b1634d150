//! Holding boxes against their picture.

use std::collections::HashSet;

use ocellus_core::{Rect, Result, Shape};
use ocellus_dataset::{Source, Suspect};
use ocellus_picture::header;

use crate::record::{LabelledBox, Record, between, sized};

/// The record with its boxes in pixels of the upright picture, and inside it.
pub fn validate(mut record: Record, shape: Shape, source: &Source, suspects: &mut Vec<Suspect>) -> Record {
    let size = [shape.width as f32, shape.height as f32];
    match record.size.filter(|stated| stated.iter().all(|&side| side > 0.0)) {
        _ if record.is_relative => scale(&mut record, size),
        Some(stated) if stated != size => suspects.extend(reconcile(&mut record, stated, size, source)),
        _ => {}
    }
    let mut seen = HashSet::new();
    record.boxes.retain_mut(|object| {
        let (is_kept, fault) = match clip(object, size) {
            Ok(_) if !seen.insert(format!("{} {:?}", object.label, object.rect)) => {
                (false, Some("is given twice; kept once"))
            }
            Ok(fault) => (true, fault),
            Err(fault) => (false, Some(fault)),
        };
        suspects.extend(
            fault.map(|fault| Suspect::new(&object.place, format!("a box in {} {fault}", record.picture))),
        );
        is_kept
    });
    record
}

/// Carries the boxes over from a picture of the `stated` size, where it is clear how.
fn reconcile(record: &mut Record, stated: [f32; 2], size: [f32; 2], source: &Source) -> Option<Suspect> {
    let orientation = source.read(&record.picture).and_then(|bytes| Ok(header(&bytes)?.1.to_exif()));
    if let Some(orientation) = orientation.ok().filter(|&exif| exif >= 5 && stated == [size[1], size[0]]) {
        record.boxes.iter_mut().for_each(|object| object.rect = turned(object.rect, orientation, size));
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

/// A box that was drawn on the stored pixels of a picture that EXIF turns by a quarter.
fn turned(Rect { x, y, width, height }: Rect, exif: u8, size: [f32; 2]) -> Rect {
    let left = if matches!(exif, 6 | 7) { size[0] - y - height } else { y };
    let top = if matches!(exif, 7 | 8) { size[1] - x - width } else { x };
    sized([left, top, height, width])
}

fn scale(record: &mut Record, [across, down]: [f32; 2]) {
    for LabelledBox { rect, .. } in &mut record.boxes {
        *rect = sized([rect.x * across, rect.y * down, rect.width * across, rect.height * down]);
    }
}

/// Clips a box to the picture. Gives what is odd about it, which is an error if nothing usable is left.
fn clip(object: &mut LabelledBox, [width, height]: [f32; 2]) -> Result<Option<&'static str>, &'static str> {
    let given = object.rect;
    if given.width.min(given.height) < 1.0 {
        return Err("is less than a pixel wide or high; left out");
    }
    let (right, bottom) = (given.x + given.width, given.y + given.height);
    let overhang = (-given.x).max(-given.y).max(right - width).max(bottom - height);
    if overhang > 0.0 {
        object.rect = given.intersection(between([0.0, 0.0, width, height]));
    }
    let Rect { width: across, height: down, .. } = object.rect;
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
