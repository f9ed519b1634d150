//! Lines and dots over two axes.

use itertools::Itertools;
use ocellus_core::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{self, Area, Drawn, FULL_WIDTH, HALF_WIDTH, Plot, TEXT, anchored, px, widest};
use super::{Axis, Ink};
use crate::text::{printable, shortened};

const LEGEND_LINE: i32 = 18;
/// A line with more points than this is thinned, since they could not be told apart.
const MOST_POINTS: usize = 800;

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    legend_title: String,
    width: i32,
    height: i32,
}

pub struct Series {
    /// Shown in the legend unless empty.
    pub name: String,
    pub mark: Mark,
    pub ink: Ink,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy)]
pub enum Mark {
    Line,
    LineWithDots,
    Dots,
    /// Small and translucent, for many points.
    Cloud,
    Ring,
}

impl Chart {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { x, y, series, legend_title: String::new(), width: HALF_WIDTH, height: 320 }
    }

    /// As wide as the page, and `height` pixels high.
    #[must_use]
    pub fn wide(self, height: i32) -> Self {
        Self { width: FULL_WIDTH, height, ..self }
    }

    #[must_use]
    pub fn legend_title(self, title: &str) -> Self {
        Self { legend_title: title.to_owned(), ..self }
    }

    pub(super) fn svg(&self) -> Result<String> {
        let legend = self.legend();
        let text_width = widest(legend.iter().map(|(text, _)| text.as_str()));
        let legend_width = if legend.is_empty() { 0 } else { text_width + 22 };
        canvas::svg(self.width, self.height, |area| {
            let (left, right) = area.split_horizontally(px(self.width - legend_width));
            let mut plot = canvas::plot(&left, &self.x, &self.y, true)?;
            self.series.iter().try_for_each(|series| series.draw(&mut plot))?;
            draw_legend(&right, &legend)
        })
    }

    /// The legend's lines; none if they would not fit.
    fn legend(&self) -> Vec<(String, Option<Ink>)> {
        let named = self.series.iter().map(|series| (&series.name, Some(series.ink)));
        let lines =
            [(&self.legend_title, None)].into_iter().chain(named).filter(|(text, _)| !text.is_empty());
        let longest = (self.width / 24) as usize;
        let lines = lines.map(|(text, ink)| (shortened(&printable(text), longest), ink)).collect_vec();
        if lines.len() as i32 * LEGEND_LINE < self.height { lines } else { Vec::new() }
    }
}

fn draw_legend(area: &Area, lines: &[(String, Option<Ink>)]) -> Drawn {
    for (row, (text, ink)) in (0..).zip(lines) {
        let y = px(14 + row * LEGEND_LINE);
        if let Some(ink) = ink {
            area.draw(&Circle::new((px(6), y), px(4), ink.colour().filled()))?;
        }
        area.draw_text(text, &anchored(&TEXT, HPos::Left), (px(if ink.is_some() { 16 } else { 1 }), y))?;
    }
    Ok(())
}

impl Series {
    /// Points that are not finite are left out.
    pub fn new(mark: Mark, ink: Ink, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Self { name: String::new(), mark, ink, points }
    }

    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn xs(all: &[Self]) -> impl Iterator<Item = f64> {
        all.iter().flat_map(|series| &series.points).map(|point| point.0)
    }

    pub fn ys(all: &[Self]) -> impl Iterator<Item = f64> {
        all.iter().flat_map(|series| &series.points).map(|point| point.1)
    }

    fn draw(&self, plot: &mut Plot) -> Drawn {
        let colour = self.ink.colour();
        let stroke = colour.stroke_width(px(7) as u32 / 4);
        if matches!(self.mark, Mark::Line | Mark::LineWithDots) {
            plot.draw_series([PathElement::new(thinned(&self.points), stroke)])?;
        }
        let (radius, style) = match self.mark {
            Mark::Line => return Ok(()),
            Mark::LineWithDots => (px(5) / 2, colour.filled()),
            Mark::Dots => (px(9) / 2, colour.filled()),
            Mark::Cloud => (px(5) / 2, colour.mix(0.5).filled()),
            Mark::Ring => (px(6), stroke),
        };
        plot.draw_series(self.points.iter().map(|&point| Circle::new(point, radius, style))).map(drop)
    }
}

/// Keeps the lowest and the highest point of each stretch, so that an oscillation still shows.
fn thinned(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let stretches = points.chunks((2 * points.len()).div_ceil(MOST_POINTS).max(1));
    let extremes = stretches.flat_map(|stretch| {
        let ends = stretch.iter().position_minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option();
        ends.into_iter().flat_map(|(low, high)| [stretch[low.min(high)], stretch[low.max(high)]])
    });
    extremes.dedup().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thinned_line_still_oscillates() {
        let line = thinned(&(0..10_000).map(|step| (f64::from(step), f64::from(step % 2))).collect_vec());
        assert!(line.len() <= MOST_POINTS);
        assert!(line.iter().tuple_windows().filter(|(a, b)| a.1 != b.1).count() >= MOST_POINTS / 2);
        assert!(line.is_sorted_by_key(|point| point.0));
    }
}
