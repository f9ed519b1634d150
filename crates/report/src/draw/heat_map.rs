//! A grid of coloured cells, with a colour bar.

use std::ops::Range;

use ocellus_core::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{self, Area, Drawn, FULL_WIDTH, HALF_WIDTH, Plot, anchored, px};
use super::colour::rgb;
use super::{Axis, Ink, Ramp};

const BAR_WIDTH: i32 = 66;

pub struct HeatMap {
    /// Named axes, so that a cell's column and row are its coordinates.
    pub x: Axis,
    pub y: Axis,
    pub cells: Vec<HeatCell>,
    pub ramp: &'static Ramp,
    /// The values at the ends of the ramp.
    pub values: Range<f64>,
    /// Above 1, more of the ramp goes to the highest values; below 1, to the lowest.
    pub gamma: f64,
    /// As wide as the page, for many rows and columns.
    pub large: bool,
}

pub struct HeatCell {
    pub column: usize,
    pub row: usize,
    pub value: f64,
    /// Written into the cell; may be empty.
    pub label: String,
    pub outlined: bool,
}

impl HeatMap {
    pub(super) fn svg(&self) -> Result<String> {
        let (width, height) = if self.large { (FULL_WIDTH, 720) } else { (HALF_WIDTH, 320) };
        canvas::svg(width, height, |area| {
            let (left, right) = area.split_horizontally(px(width - BAR_WIDTH));
            self.draw_cells(&mut canvas::plot(&left, &self.x, &self.y, false)?)?;
            self.draw_bar(&right.margin(0, px(20), 0, 0))
        })
    }

    fn draw_cells(&self, plot: &mut Plot) -> Drawn {
        plot.draw_series(self.cells.iter().map(|cell| {
            let [start, _, end, ..] = cell.outline();
            Rectangle::new([start, end], self.colour(cell.value).filled())
        }))?;
        let stroke = Ink::Winner.colour().stroke_width(px(2) as u32);
        let outlined = self.cells.iter().filter(|cell| cell.outlined);
        plot.draw_series(outlined.map(|cell| PathElement::new(cell.outline(), stroke)))?;
        let labels = self.cells.iter().filter(|cell| !cell.label.is_empty()).map(|cell| {
            let RGBColor(_, green, _) = self.colour(cell.value);
            let style = anchored(if green < 150 { &WHITE } else { &BLACK }, HPos::Center);
            Text::new(cell.label.clone(), (cell.column as f64, cell.row as f64), style)
        });
        plot.draw_series(labels).map(drop)
    }

    fn draw_bar(&self, area: &Area) -> Drawn {
        const STEPS: u32 = 48;
        let Range { start, end } = self.values;
        let across = Axis::exact("", 0.0..1.0).without_ticks();
        let mut plot = canvas::plot(area, &across, &Axis::exact("", start..end), false)?;
        let value = |step: u32| start + (end - start) * f64::from(step) / f64::from(STEPS);
        // Each band reaches to the top and is covered by the next, which leaves no seams.
        let band = |step| Rectangle::new([(0.0, value(step)), (1.0, end)], self.colour(value(step)).filled());
        plot.draw_series((0..STEPS).map(band)).map(drop)
    }

    fn colour(&self, value: f64) -> RGBColor {
        let share = (value - self.values.start) / (self.values.end - self.values.start);
        rgb(self.ramp[usize::from((255.0 * share.max(0.0).powf(self.gamma)) as u8)])
    }
}

impl HeatCell {
    fn outline(&self) -> [(f64, f64); 5] {
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)];
        corners.map(|(x, y)| (self.column as f64 + x, self.row as f64 + y))
    }
}
