//! A detector's errors at the default threshold: by kind, by size, and between labels.

use itertools::Itertools;
use ocellus_core::results::{BoxCounts, DetectionMetrics};

use super::confusion::Confusion;
use crate::document::{Block, Table};
use crate::text::count;

const KINDS: &str = "At the default threshold. An object is missed if no box comes near it. A badly placed box overlaps an \
    object, but too little; a doubled one lies on an object that a surer box has found; one on the background is near none. \
    Small is below 32 x 32 pixels, and large from 96 x 96.";
const NOTHING: &str = "(nothing)";

pub fn blocks(metrics: &DetectionMetrics) -> Vec<Block> {
    if metrics.by_label.is_empty() {
        return Vec::new();
    }
    let sizes = metrics.by_size.iter().filter(|(_, it)| **it != BoxCounts::default());
    let labels =
        metrics.by_label.iter().map(|(label, it)| (label, &it.counts)).filter(|_| metrics.by_label.len() > 1);
    let mut blocks = vec![Block::Text(KINDS.into()), by_kind("Size", sizes), by_kind("Label", labels)];
    let found = metrics.confusion.values().flat_map(|row| row.keys());
    let labels =
        metrics.by_label.keys().chain(found).filter(|it| !it.is_empty()).map(String::as_str).unique();
    let keys = labels.chain([""]).collect_vec();
    if keys.len() > 2 {
        let cell = |truth: &str, found: &str| {
            metrics.confusion.get(truth).and_then(|row| row.get(found)).copied().unwrap_or(0)
        };
        let counts =
            keys.iter().map(|truth| keys.iter().map(|found| cell(truth, found)).collect()).collect_vec();
        let names = keys.iter().map(|&key| if key.is_empty() { NOTHING } else { key }).collect();
        blocks.push(Block::figures([Confusion { names, counts: &counts }.figure()]));
    }
    blocks
}

fn by_kind<'a>(title: &str, rows: impl Iterator<Item = (&'a String, &'a BoxCounts)>) -> Block {
    Table::of(rows)
        .text(title, |(name, _)| (*name).clone())
        .number("Objects", |(_, it)| count(it.objects))
        .number("Found", |(_, it)| count(it.found))
        .number("Missed", |(_, it)| count(it.missed))
        .number("Wrong label", |(_, it)| count(it.wrong_label))
        .number("Badly placed", |(_, it)| count(it.badly_placed))
        .number("Doubled", |(_, it)| count(it.doubled))
        .number("Background", |(_, it)| count(it.background))
        .block()
}
