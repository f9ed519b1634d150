//! The model's table: an SVM, and the alterations of the pictures that it is tried with.

use itertools::Itertools;

use super::budget::Budget;
use super::framing::Framing;
use super::line;
use crate::Effort;

/// Below this many copies, turning them at random leaves too much of the circle uncovered.
const LEAST_COPIES_FOR_TURNING: usize = 3;

/// More settings can be appended to it.
pub fn table(features: &[&str], framing: &Framing, budget: &Budget, effort: Effort) -> String {
    let costs = effort.pick(["[10, 2]", "[10, 2]", "[10, 2, 50]"]);
    // A narrow kernel has nothing to say of a picture unlike all it has seen, so it is kept for large sets.
    let narrow = if budget.compression_samples.is_some() { ", 1" } else { "" };
    let gammas = format!("[0.4{}{narrow}]", effort.pick(["", ", 0.2", ", 0.2, 0.1"]));
    let lines = [
        Some(format!("[models.svm]\nfamily = \"svm\"\n{}", line("features", features))),
        Some(format!("params.c = {costs}\nparams.relative_gamma = {gammas}\n")),
        (budget.copies > 0).then(|| augmentations(framing, budget)),
        (budget.copies > 0 && !framing.is_patch).then(|| line("average_views", budget.copies)),
        budget.search_samples.map(|samples| line("search_samples", samples)),
        budget.compression_samples.map(|samples| line("feature_samples", samples)),
        (effort == Effort::Thorough).then(|| line("average", 3)),
        Some(
            "# Candidates come sturdiest first, and a later one has to lead by more than this.\n".to_owned(),
        ),
        Some(line("tolerance", budget.tolerance())),
        Some(line("shuffle", true)),
        (effort > Effort::Quick).then(|| line("learning_curve", true)),
    ];
    lines.into_iter().flatten().collect()
}

/// Small shifts and zooms are always among the changes, since new pictures are seldom framed as well as the
/// old, which cross-validation cannot see. It can see whether a mirror, a turn or other light changes the class.
fn augmentations(framing: &Framing, budget: &Budget) -> String {
    let copies = budget.copies;
    let (framed, tilted) =
        if framing.is_patch { ("shift = 0.1, scale = 0.2", ", rotate = 15") } else { ("crop = 0.3", "") };
    let mut choices = if copies == 1 && !framing.is_patch {
        vec!["{ copies = 1, mirror = true }".to_owned(), "{ copies = 0 }".to_owned()]
    } else {
        let retaken = framing.is_patch.then_some("mirror = true, retake = true");
        let kinds = retaken.into_iter().chain(["mirror = true", "mirror = false"]);
        kinds.map(|kind| format!("{{ copies = {copies}, {kind}, {framed}{tilted} }}")).collect()
    };
    if copies >= LEAST_COPIES_FOR_TURNING && budget.search_samples.is_none() {
        choices.push(format!("{{ copies = {copies}, mirror = true, {framed}, rotate = 180 }}"));
    }
    let choices = choices.iter().map(|choice| format!("  {choice},\n")).join("");
    format!(
        "# Cross-validation finds out which of these changes leave a picture's class as it is.\naugment = [\n{choices}]\n"
    )
}
