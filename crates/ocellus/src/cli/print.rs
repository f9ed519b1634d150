//! Results to standard output, and everything else to standard error.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clap::{Args, ValueEnum};
use ocellus::core::At;
use ocellus::{Error, Result, Results};
use serde::Serialize;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

static IS_READ: AtomicBool = AtomicBool::new(true);

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Style,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Style {
    #[value(alias = "table")]
    Text,
    Json,
}

impl Format {
    pub fn print(self, value: &impl Serialize, as_text: &impl fmt::Display) -> Result<()> {
        if self.format == Style::Json { json(value) } else { text(as_text) }
    }

    /// A run's summary, where its report is, and `closing` lines.
    pub fn print_results(self, results: &Results, out: &Path, closing: &str) -> Result<()> {
        if self.format == Style::Json {
            ocellus_report::advice(results).iter().for_each(|line| tracing::warn!("{line}"));
            tracing::info!("Report: {}", out.join("report.html").display());
        }
        let (summary, report) = (ocellus_report::summary(results), out.join("report.html"));
        self.print(results, &format!("{}\n\nReport: {}\n{closing}", summary.trim_end(), report.display()))
    }
}

pub fn json(value: &impl Serialize) -> Result<()> {
    text(serde_json::to_string_pretty(value).at("the result")? + "\n")
}

pub fn text(text: impl fmt::Display) -> Result<()> {
    bytes(text.to_string().as_bytes())
}

/// A reader that has seen enough, as `head` does, is no failure.
pub fn bytes(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            IS_READ.store(false, Relaxed);
            Ok(())
        }
        written => written.at("standard output"),
    }
}

/// Whether anybody still reads the output.
pub fn is_read() -> bool {
    IS_READ.load(Relaxed)
}

pub fn error(error: &Error) {
    // If standard error is gone, there is nobody left to tell.
    drop(writeln!(io::stderr(), "error: {error}"));
}

/// Log lines without times, levels or spans.
pub struct Plain;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N>
    for Plain
{
    fn format_event(&self, context: &FmtContext<S, N>, mut writer: Writer, event: &Event) -> fmt::Result {
        if *event.metadata().level() <= Level::WARN {
            writer.write_str("warning: ")?;
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
