//! Progress bars, which are drawn only where standard error is a terminal.

use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A bar with the time left. It goes when it is dropped.
pub fn bar(doing: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:>12} {bar:32} {percent:>3}%  {eta} left")
        .expect("a valid template");
    let bar = ProgressBar::new(steps as u64).with_style(style).with_message(doing);
    BARS.add(bar.with_finish(ProgressFinish::AndClear))
}

/// The same as a function to call after each step, for the crates that draw nothing.
pub fn steps(doing: &'static str, steps: usize) -> Box<dyn Fn() + Sync> {
    let bar = bar(doing, steps);
    Box::new(move || bar.inc(1))
}
