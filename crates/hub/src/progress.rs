//! What the user sees of a download, on standard error.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::environment::Settings;

const MEGABYTE: u64 = 1_000_000;
const BAR: &str = "{wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left";

pub struct Progress<'a> {
    settings: &'a Settings,
    model: &'a str,
    /// `None` until the download has been announced.
    bar: Option<ProgressBar>,
}

impl<'a> Progress<'a> {
    pub fn new(settings: &'a Settings, model: &'a str) -> Self {
        Self { settings, model, bar: None }
    }

    pub fn waiting(&self) {
        say(&format!("Waiting for another download of {} to finish.", self.model));
    }

    /// Announces the download as soon as it is known to be large, and then moves the bar.
    pub fn show(&mut self, done: u64, size: Option<u64>) {
        if self.bar.is_none() && size.unwrap_or(done) >= MEGABYTE {
            self.bar = Some(self.announce(done, size));
        }
        if let Some(bar) = &self.bar {
            bar.set_position(done);
        }
    }

    fn announce(&self, done: u64, size: Option<u64>) -> ProgressBar {
        let (model, cache) = (self.model, self.settings.cache.display());
        let amount =
            size.map(|size| format!(" ({:.0} MB)", size as f64 / MEGABYTE as f64)).unwrap_or_default();
        say(&format!("Downloading {model}{amount} from Hugging Face into {cache}. This happens once."));
        // `indicatif` draws only on a terminal.
        let bar =
            size.filter(|_| self.settings.progress_bar).map_or_else(ProgressBar::hidden, ProgressBar::new);
        let style = ProgressStyle::with_template(BAR).expect("the template is valid");
        let bar = bar.with_style(style).with_position(done).with_finish(ProgressFinish::AndClear);
        // The bytes of an earlier run say nothing about the speed.
        bar.reset_eta();
        bar
    }
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
pub fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
