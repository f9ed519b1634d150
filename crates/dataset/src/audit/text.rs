//! An audit as text for a terminal.

use std::fmt::{self, Display, Formatter};

use ocellus_core::IMBALANCE;

use super::{Audit, Duplicates, Sizes};
use crate::audit::Suspect;

/// The most lines in a list that nobody has to work through line by line.
const EXAMPLES: usize = 10;

impl Display for Audit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_counts(f)?;
        list(f, "Cannot be trained on", self.layout_fault.iter(), usize::MAX)?;
        list(f, "Class folders without pictures", self.empty_classes.iter(), usize::MAX)?;
        list(f, "Pictures without a class, which are left out", self.strays.iter(), EXAMPLES)?;
        list(f, "Masks, which are left out", self.masks.iter(), EXAMPLES)?;
        let unreadable = self.unreadable.iter().map(|file| format!("{}: {}", file.path, file.cause));
        list(f, "Unreadable pictures", unreadable, usize::MAX)?;
        list(f, "Suspect boxes and files", self.suspects.iter(), usize::MAX)?;
        let copies = |is_wanted: fn(&&Duplicates) -> bool| self.duplicates.iter().filter(is_wanted);
        list(f, "Duplicates with conflicting labels", copies(|set| set.conflicting_labels), usize::MAX)?;
        list(f, "Duplicates in both train and test", copies(|set| set.crosses_split), usize::MAX)?;
        let harmless = copies(|set| !set.conflicting_labels && !set.crosses_split);
        list(f, "Other duplicates, which splits keep together", harmless, EXAMPLES)?;
        list(
            f,
            "Test pictures that are related to training pictures",
            self.related_test_pictures.iter(),
            EXAMPLES,
        )?;
        list(f, "All in one group, so that nothing is left to test on", self.untestable.iter(), usize::MAX)?;
        if !self.groups.reasons.is_empty() {
            writeln!(f, "\n{} Splits keep each group together.", self.groups)?;
            self.groups.reasons.iter().try_for_each(|reason| writeln!(f, "  {reason}"))?;
        }
        if self.has_faults() { Ok(()) } else { writeln!(f, "\nNo faults found.") }
    }
}

impl Audit {
    fn write_counts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Readable pictures: {}", self.pictures)?;
        self.sizes.iter().try_for_each(|sizes| writeln!(f, "Sizes: {sizes}"))?;
        let heading = if self.has_boxes { "boxes" } else { "class" };
        let width =
            self.classes.iter().map(|class| class.name.chars().count()).fold(heading.len(), usize::max);
        writeln!(f, "\n  {heading:width$}    train     test")?;
        self.classes.iter().try_for_each(|class| {
            writeln!(f, "  {:width$} {:8} {:8}", class.name, class.train, class.test)
        })?;
        match self.imbalance {
            Some(ratio) if ratio >= IMBALANCE as f64 => {
                writeln!(
                    f,
                    "\nImbalance: the largest class is {ratio:.1} times the smallest, so judge each class apart."
                )
            }
            _ => Ok(()),
        }
    }
}

impl Display for Sizes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [smallest, median, largest] = [self.smallest, self.median, self.largest]
            .map(|shape| format!("{} x {}", shape.width, shape.height));
        match self.distinct {
            1 => write!(f, "all {median}")?,
            count => write!(f, "{count} different, from {smallest} to {largest}, median {median}")?,
        }
        write!(f, "; {} in grey", self.gray)
    }
}

impl Display for Duplicates {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", if self.exact { "exact" } else { "near" }, self.paths.join(", "))
    }
}

fn list(
    f: &mut Formatter<'_>,
    title: &str,
    items: impl Iterator<Item = impl Display>,
    most: usize,
) -> fmt::Result {
    let items: Vec<_> = items.collect();
    if items.is_empty() {
        return Ok(());
    }
    writeln!(f, "\n{title} ({}):", items.len())?;
    items.iter().take(most).try_for_each(|item| writeln!(f, "  {item}"))?;
    if items.len() > most {
        writeln!(f, "  and {} more, which `--format json` lists", items.len() - most)
    } else {
        Ok(())
    }
}

impl Display for Suspect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.cause)
    }
}
