//! Progress bars, which are drawn only where standard error is a terminal, or handed to a host that draws them itself.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock, Mutex};

use indicatif::{
    MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle, WeakProgressBar,
};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

thread_local!(static HOST: OnceCell<Bars> = const { OnceCell::new() });

/// A bar with the time left. It goes when it is dropped.
pub fn bar(doing: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:>12} {bar:32} {percent:>3}%  {eta} left")
        .expect("a valid template");
    let bar = ProgressBar::with_draw_target(Some(steps as u64), ProgressDrawTarget::hidden());
    let bar = bar.with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear);
    let Some(Bars(bars)) = HOST.with(|host| host.get().cloned()) else { return BARS.add(bar) };
    let mut bars = bars.lock().expect("listing does not panic");
    bars.retain(|bar| bar.upgrade().is_some());
    bars.push(bar.downgrade());
    bar
}

/// The bars of some threads, for a host such as a notebook.
#[derive(Clone, Default)]
pub struct Bars(Arc<Mutex<Vec<WeakProgressBar>>>);

impl Bars {
    /// From now on, this thread's bars are listed here and not drawn.
    pub fn attach(&self) {
        HOST.with(|host| _ = host.set(self.clone()));
    }

    /// The one that has been running longest.
    pub fn oldest(&self) -> Option<ProgressBar> {
        self.0.lock().expect("listing does not panic").iter().find_map(WeakProgressBar::upgrade)
    }
}

/// The same as a function to call after each step, for the crates that draw nothing.
pub fn steps(doing: &'static str, steps: usize) -> Box<dyn Fn() + Sync> {
    let bar = bar(doing, steps);
    Box::new(move || bar.inc(1))
}
