//! A detector's misses, false alarms and weakest finds, as thumbnails.

use itertools::Itertools;
use ocellus_core::{Detection, GREEN, Gallery, RED, Rect, Result, Thumbnail, outline};
use ocellus_metrics::{Judged, Verdict};
use ocellus_picture::{Window, warp};
use rayon::prelude::*;

use super::data::Example;

const MOST_THUMBNAILS: usize = 16;
const THUMBNAIL_SIDE: usize = 112;
/// A thumbnail's side over the longer side of its box.
const SURROUNDINGS: f32 = 1.6;

/// One box to show.
struct Shown<'a> {
    photo: &'a Example<'a>,
    rect: Rect,
    caption: String,
}

pub fn galleries(judged: &[(&Example, Judged)]) -> Result<Vec<Gallery>> {
    let is_sure = |found: &Detection| found.score >= Detection::THRESHOLD;
    let pictures = || judged.iter().map(|(photo, it)| (*photo, it));
    let missed = pictures().flat_map(|(photo, it)| {
        let is_found = move |object| {
            it.found.iter().any(|(found, verdict)| *verdict == Verdict::Right(object) && is_sure(found))
        };
        let missed = it.objects.iter().enumerate().filter(move |(object, _)| !is_found(*object));
        missed.map(move |(_, (label, rect))| Shown { photo, rect: *rect, caption: label.clone() })
    });
    let sure = pictures()
        .flat_map(|(photo, it)| it.found.iter().map(move |(found, verdict)| (photo, found, *verdict)));
    let mut sure = sure.filter(|(_, found, _)| is_sure(found)).collect_vec();
    sure.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let shown = |right: bool| {
        let chosen = sure.iter().filter(|(_, _, verdict)| (*verdict != Verdict::FalseAlarm) == right);
        let caption = |found: &Detection| format!("{} {:.2}", found.label, found.score);
        chosen
            .map(|&(photo, found, _)| Shown { photo, rect: found.rect, caption: caption(found) })
            .collect_vec()
    };
    let weakest = shown(true).into_iter().rev().collect();
    let all = [
        ("Misses", missed.collect(), GREEN),
        ("False alarms", shown(false), RED),
        ("The least sure finds", weakest, RED),
    ];
    all.into_iter().map(|(title, boxes, colour)| gallery(title, boxes, colour)).collect()
}

fn gallery(title: &str, boxes: Vec<Shown>, colour: [u8; 3]) -> Result<Gallery> {
    let thumbnail = |Shown { photo, rect, caption }: &Shown| {
        let (side, pixels) = (SURROUNDINGS * rect.width.max(rect.height), THUMBNAIL_SIDE as f32);
        let window = Window { rect: Rect::around(rect.center(), side, side), ..Window::default() };
        let [width, height] = [rect.width, rect.height].map(|length| length * pixels / side);
        let boxed = Rect::around((pixels / 2.0, pixels / 2.0), width, height);
        let picture =
            outline(&warp(&photo.picture()?, window, THUMBNAIL_SIDE, THUMBNAIL_SIDE), &[(boxed, colour)]);
        Ok(Thumbnail { path: photo.sample.path.clone(), caption: caption.clone(), picture })
    };
    let thumbnails = boxes.par_iter().take(MOST_THUMBNAILS).map(thumbnail).collect::<Result<_>>()?;
    Ok(Gallery { title: title.into(), total: boxes.len(), thumbnails })
}
