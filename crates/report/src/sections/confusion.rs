//! Which classes are taken for which.

use std::cmp::Reverse;

use itertools::Itertools;
use ocellus_core::results::Metrics;

use crate::document::{Block, Figure, Table};
use crate::draw::{Axis, HeatCell, HeatMap, TINTS};
use crate::text::{count, percent, shortened};

/// Up to this many classes, columns have room for names; beyond it they have the rows' numbers.
const MOST_NAMED: usize = 4;
const MOST_IN_SMALL: usize = 10;
/// Up to this many classes, cells have room for counts.
const MOST_COUNTED: usize = 25;

pub struct Confusion<'a> {
    pub names: Vec<&'a str>,
    /// A row for each true class.
    pub counts: &'a [Vec<usize>],
}

struct Entry {
    truth: usize,
    predicted: usize,
    pictures: usize,
    /// Of the true class's pictures.
    share: f64,
}

impl<'a> Confusion<'a> {
    pub fn of(test: &'a Metrics) -> Self {
        Self { names: test.per_class.keys().map(String::as_str).collect(), counts: &test.confusion }
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        self.counts.iter().enumerate().flat_map(|(truth, row)| {
            let total = row.iter().sum::<usize>().max(1) as f64;
            let share = move |pictures: usize| pictures as f64 / total;
            let entry =
                move |(predicted, &pictures)| Entry { truth, predicted, pictures, share: share(pictures) };
            row.iter().enumerate().map(entry)
        })
    }

    pub fn figure(&self) -> Figure {
        let classes = self.counts.len();
        let counted = classes <= MOST_COUNTED;
        let cells = self.entries().filter(|entry| counted || entry.pictures > 0).map(|entry| HeatCell {
            column: entry.predicted,
            row: entry.truth,
            value: 100.0 * entry.share,
            label: if counted { count(entry.pictures) } else { String::new() },
            outlined: false,
        });
        let (columns, rows): (Vec<_>, Vec<_>) = (0..classes).map(|class| self.labels(class)).unzip();
        let map = HeatMap {
            x: Axis::named("predicted class", &columns, MOST_COUNTED),
            y: Axis::named("true class", &rows, 50).reversed(),
            cells: cells.collect(),
            ramp: &TINTS,
            values: 0.0..100.0,
            gamma: 0.6,
            large: classes > MOST_IN_SMALL,
        };
        Figure::new("Confusion matrix", map).note("Shaded by the percentage of the true class.")
    }

    /// A class's label as a column and as a row.
    fn labels(&self, class: usize) -> (String, String) {
        let (name, classes) = (self.name(class), self.counts.len());
        if classes <= MOST_NAMED {
            (shortened(&name, 36 / classes), shortened(&name, 14))
        } else {
            ((class + 1).to_string(), format!("{} · {}", shortened(&name, 14), class + 1))
        }
    }

    fn name(&self, class: usize) -> String {
        self.names.get(class).map_or_default(|name| (*name).to_owned())
    }

    /// The largest counts off the diagonal, where the matrix is too large to find them at a glance.
    pub fn commonest(&self) -> Block {
        let mistakes = self.entries().filter(|entry| entry.truth != entry.predicted && entry.pictures > 0);
        let shown = if self.counts.len() > MOST_NAMED { 10 } else { 0 };
        Table::of(mistakes.sorted_by_key(|entry| Reverse(entry.pictures)).take(shown))
            .text("Most often confused", |entry| self.name(entry.truth))
            .text("Taken for", |entry| self.name(entry.predicted))
            .number("Pictures", |entry| count(entry.pictures))
            .number("Share of the class", |entry| percent(entry.share))
            .block()
    }
}
