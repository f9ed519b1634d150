//! One axis type for linear, logarithmic and named scales, so that one kind of plot serves them all.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use crate::text::{number, printable, shortened};

const MOST_TICKS: usize = 7;
const LONGEST_LABEL: usize = 26;

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    /// Runs backwards on an axis that is read downwards.
    span: Range<f64>,
    logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// A linear axis from exactly `span.start` to `span.end`.
    pub fn exact(title: &str, span: Range<f64>) -> Self {
        let values = RangedCoordf64::from(span.clone()).key_points(MOST_TICKS);
        let ticks = values.iter().map(|&value| (value, tick_label(value, &values))).collect();
        Self { title: shortened(&printable(title), 60), span, logarithmic: false, ticks }
    }

    /// A linear axis with a little room around the values.
    pub fn around(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values);
        let size = low.abs().max(high.abs());
        let room = if high - low > 1e-9 * size { 0.05 * (high - low) } else { 0.02 * size.max(1.0) };
        Self::exact(title, low - room..high + room)
    }

    /// The same, but logarithmic where a linear axis would crowd most of the values into its start.
    pub fn fitting(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = values.into_iter().filter(|value| value.is_finite()).collect_vec();
        values.sort_by(f64::total_cmp);
        let (low, high) = extent(values.iter().copied());
        if low <= 0.0 || high < 50.0 * low || values[(values.len() - 1) / 2] > high / 5.0 {
            return Self::around(title, values);
        }
        let room = (high / low).powf(0.04);
        let (low, high) = ((low / room).max(f64::MIN_POSITIVE), (high * room).min(f64::MAX));
        let powers = low.log10().ceil() as i32..high.log10().floor() as i32 + 1;
        let step = powers.len().div_ceil(MOST_TICKS).max(1);
        let ticks = powers.step_by(step).map(|power| 10f64.powi(power)).map(|at| (at, number(at))).collect();
        Self { span: low..high, logarithmic: true, ticks, ..Self::exact(title, 0.0..1.0) }
    }

    /// A logarithmic axis for positive values, with a tick at each power of two.
    pub fn doubling(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values.into_iter().map(f64::log2));
        let (low, high) = (low.floor() as i32, (high.ceil() as i32).max(1));
        let ticks = (low..=high).map(|power| 2f64.powi(power)).map(|at| (at, number(at))).collect();
        Self {
            span: 2f64.powi(low)..2f64.powi(high),
            logarithmic: true,
            ticks,
            ..Self::exact(title, 0.0..1.0)
        }
    }

    /// The `n`th name stands at `n`. At most `room` of them are written.
    pub fn named(title: &str, names: &[String], room: usize) -> Self {
        let ticks = names.iter().enumerate().step_by(names.len().div_ceil(room).max(1));
        let ticks = ticks.map(|(at, name)| (at as f64, shortened(&printable(name), LONGEST_LABEL))).collect();
        Self { span: -0.5..names.len().max(1) as f64 - 0.5, ticks, ..Self::exact(title, 0.0..1.0) }
    }

    #[must_use]
    pub fn reversed(self) -> Self {
        Self { span: self.span.end..self.span.start, ..self }
    }

    /// For values that mean nothing by themselves.
    #[must_use]
    pub fn without_ticks(self) -> Self {
        Self { ticks: Vec::new(), ..self }
    }

    /// For counts, where a tick between whole numbers would mislead.
    #[must_use]
    pub fn whole(mut self) -> Self {
        self.ticks.retain(|(at, _)| (at - at.round()).abs() < 1e-9);
        self.ticks.iter_mut().for_each(|(at, label)| *label = number(at.round()));
        self
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.ticks.iter().map(|(_, label)| label.as_str())
    }
}

fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().filter(|value| value.is_finite()).minmax().into_option().unwrap_or((0.0, 1.0))
}

/// With as many places as tell evenly spaced `ticks` apart.
fn tick_label(value: f64, ticks: &[f64]) -> String {
    match ticks {
        [first, second, ..] if (1e-5..0.99).contains(&(second - first)) => {
            let places = (-(second - first).log10() - 1e-6).ceil() as usize;
            format!("{:.places$}", if value.abs() < 1e-12 { 0.0 } else { value })
        }
        _ => number(value),
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let scaled = |value: f64| if self.logarithmic { value.ln() } else { value };
        let (start, end) = (scaled(self.span.start), scaled(self.span.end));
        let share = ((scaled(*value) - start) / (end - start)).clamp(0.0, 1.0);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = self.ticks.iter().map(|&(at, _)| at);
        if hint.weight().allow_light_points() { Vec::new() } else { ticks.collect() }
    }

    fn range(&self) -> Range<f64> {
        self.span.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|(at, _)| at == value).map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64]) -> String {
        Axis::fitting("", values.iter().copied()).labels().join(" ")
    }

    #[test]
    fn only_values_spread_over_decades_get_a_logarithmic_axis() {
        assert_eq!(labels(&[1.0, 5.0, 20.0, 200.0, 2000.0]), "1 10 100 1,000");
        assert_eq!(labels(&[0.001, 0.12, 0.25, 0.38, 0.5]), "0.0 0.1 0.2 0.3 0.4 0.5");
    }

    #[test]
    fn equal_missing_and_infinite_values_still_give_an_axis() {
        for values in [&[][..], &[1.0, 1.0], &[0.3, 0.1 + 0.2], &[f64::NAN, f64::INFINITY]] {
            assert!(!labels(values).is_empty());
        }
    }
}
