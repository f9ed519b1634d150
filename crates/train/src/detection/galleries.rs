//! Whole pictures with what a detector found in them, and its misses, false alarms and weakest finds as thumbnails.

use std::cmp::Reverse;

use itertools::Itertools;
use ocellus_core::{Detection, GREEN, Gallery, RED, Rect, Result, Thumbnail, outline};
use ocellus_metrics::{Judged, Outcome, Verdict};
use ocellus_picture::{Window, resize, warp};
use rayon::prelude::*;

use super::data::Example;
use crate::samples::spread;

const MOST_THUMBNAILS: usize = 16;
const MOST_SCENES: usize = 9;
const SCENE_SIDE: f32 = 291.0;
const THUMBNAIL_SIDE: usize = 112;
/// A thumbnail's side over the longer side of its box.
const SURROUNDINGS: f32 = 1.6;

/// One box to show.
pub struct Shown<'a> {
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

        chosen.map(|&(photo, found, _)| Shown::of(photo, found)).collect_vec()
    };
    let weakest = shown(true).into_iter().rev().collect();
    let all = [
        ("Misses", missed.collect(), GREEN),
        ("Probably never labelled", unlabelled(judged), RED),
        ("False alarms", shown(false), RED),
        ("The least sure finds", weakest, RED),
    ];
    std::iter::once(whole_pictures(judged))
        .chain(all.map(|(title, boxes, colour)| gallery(title, boxes, colour)))
        .collect()
}

/// The boxes on the background that are surer than a quarter of the right ones, the surest first.
pub fn unlabelled<'a>(judged: &'a [(&'a Example, Judged)]) -> Vec<Shown<'a>> {
    let outcomes = judged.iter().flat_map(|(photo, it)| {
        it.outcomes().into_iter().map(move |(found, outcome)| (*photo, found, outcome))
    });
    let outcomes = outcomes.sorted_by(|a, b| b.1.score.total_cmp(&a.1.score)).collect_vec();
    let right = outcomes.iter().positions(|(.., outcome)| matches!(outcome, Outcome::Right(_))).collect_vec();
    let sure = &outcomes[..right.get(right.len() * 3 / 4).copied().unwrap_or(0)];
    sure.iter()
        .filter(|(.., outcome)| *outcome == Outcome::Background)
        .map(|&(photo, found, _)| Shown::of(photo, found))
        .collect()
}

impl<'a> Shown<'a> {
    fn of(photo: &'a Example, found: &Detection) -> Self {
        Self { photo, rect: found.rect, caption: format!("{} {:.2}", found.label, found.score) }
    }
}

/// Evenly spaced from the picture with the most errors to that with the fewest.
fn whole_pictures(judged: &[(&Example, Judged)]) -> Result<Gallery> {
    let counts = |it: &Judged| {
        let outcomes = it.outcomes();
        let right = outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Right(_))).count();
        (right, outcomes.len() - right)
    };
    let scenes =
        judged.iter().filter(|(photo, _)| !photo.is_crop).map(|(photo, it)| (*photo, it, counts(it)));
    let scenes = scenes
        .sorted_by_key(|(_, it, (right, wrong))| Reverse(it.objects.len() - right + wrong))
        .collect_vec();
    let thumbnail = |&(photo, it, (right, wrong)): &(&Example, &Judged, (usize, usize))| {
        let factor = SCENE_SIDE / photo.shape.width.max(photo.shape.height) as f32;
        let [width, height] =
            [photo.shape.width, photo.shape.height].map(|side| (side as f32 * factor).ceil() as usize);
        let truth = it.objects.iter().map(|(_, rect)| (*rect, GREEN));
        let boxes = truth.chain(it.outcomes().into_iter().map(|(found, _)| (found.rect, RED)));
        let boxes = boxes.map(|(rect, colour)| (rect.scaled(factor, factor), colour)).collect_vec();
        let picture = outline(&resize(&photo.picture()?, width, height), &boxes);
        let caption = format!("{right} of {} found, {wrong} false", it.objects.len());
        Ok(Thumbnail { path: photo.sample.path.clone(), caption, picture })
    };
    let thumbnails = spread(&scenes, MOST_SCENES).par_iter().map(thumbnail).collect::<Result<_>>()?;
    Ok(Gallery { title: "True boxes in green, found ones in red".into(), total: scenes.len(), thumbnails })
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
