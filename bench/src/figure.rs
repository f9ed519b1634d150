//! One measurement beside its target.

use std::fmt;

pub type Figures = anyhow::Result<Vec<Figure>>;

pub struct Figure {
    text: String,
    /// Absent where there is no target.
    met: Option<bool>,
}

impl Figure {
    /// Our seconds against a peer's, and the least ratio that we aim for.
    pub fn speed(what: &str, ours: f64, peer: &str, theirs: f64, target: f64) -> Self {
        let ratio = theirs / ours;
        let text =
            format!("{what}: {ours:.3} s, {peer} {theirs:.3} s: {ratio:.1} times faster (target {target})");
        Self { text, met: Some(ratio >= target) }
    }

    pub fn at_least(what: &str, value: f64, target: f64) -> Self {
        let text = format!("{what}: {} (at least {})", round(value), round(target));
        Self { text, met: Some(value >= target) }
    }

    pub fn at_most(what: &str, value: f64, target: f64) -> Self {
        let text = format!("{what}: {} (at most {})", round(value), round(target));
        Self { text, met: Some(value <= target) }
    }

    pub fn holds(what: &str, holds: bool) -> Self {
        Self { text: what.to_owned(), met: Some(holds) }
    }

    /// A figure that has no target.
    pub fn note(what: &str, value: f64) -> Self {
        Self { text: format!("{what}: {}", round(value)), met: None }
    }

    pub fn is_met(&self) -> bool {
        self.met != Some(false)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:6}  {}", self.met.map_or("", |met| if met { "met" } else { "MISSED" }), self.text)
    }
}

fn round(value: f64) -> f64 {
    (value * 1e5).round() / 1e5
}
