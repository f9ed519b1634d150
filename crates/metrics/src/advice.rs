//! Everything that an assessment may warn of or advise, and its wording.

use std::fmt;

use itertools::Itertools;
use ocellus_core::Skipped;
use serde::{Deserialize, Serialize};

const MOST_NAMED: usize = 20;

/// A finding with the figures behind it. `Display` gives its sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Advice {
    NoBetterThanGuessing {
        baseline: f64,
    },
    TestDiffers {
        training: f64,
        test: f64,
    },
    NeglectedClass {
        class: String,
        recall: f64,
    },
    FewTestPictures {
        pictures: usize,
        groups: usize,
        low: f64,
        high: f64,
    },
    TooFewGroups,
    UntestedClasses(Vec<String>),
    UnevenClasses {
        most: usize,
        fewest: usize,
        baseline: f64,
    },
    FewObjects {
        objects: usize,
        is_test: bool,
    },
    OnlyRepeats,
    SomeRepeats {
        repeats: usize,
        all: usize,
    },
    MorePicturesHelp {
        fewer: usize,
        all: usize,
        before: f64,
        now: f64,
    },
    EnoughPictures {
        fewer: usize,
        all: usize,
    },
    DoubtfulLabels(usize),
    WinnerOnEdge {
        parameter: String,
        is_highest: bool,
    },
    TryPretrained,
    WithoutNetwork {
        cause: String,
    },
    /// From the pipeline file.
    Note(String),
    CostOscillates,
    CostSettles {
        step: usize,
    },
    CostStillFalls {
        percent: f64,
    },
    Unreadable {
        source: String,
        pictures: Vec<Skipped>,
    },
    LabelTakenAs {
        ours: String,
        theirs: String,
    },
    UnknownLabels(Vec<String>),
    UnlabelledObjects(usize),
    WeakLabel {
        label: String,
        found: usize,
        objects: usize,
        taken_for: Option<String>,
    },
    SmallObjectsMissed {
        small: f64,
        others: f64,
    },
    FewGoodPictures {
        groups: usize,
        rate: f64,
    },
    SuspectPictures(usize),
    NoFaultsToTest,
    MoreFalseAlarms {
        found: f64,
        stated: f64,
    },
    MissedKind {
        kind: String,
        recall: f64,
    },
}

impl Advice {
    /// Given for each test picture whether it has been seen, if some have and some have not.
    pub fn on_repeats(seen: &[bool]) -> Option<Self> {
        let repeats = seen.iter().filter(|&&seen| seen).count();
        (1..seen.len()).contains(&repeats).then_some(Self::SomeRepeats { repeats, all: seen.len() })
    }
}

impl fmt::Display for Advice {
    #[rustfmt::skip]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoBetterThanGuessing { baseline } => write!(f,
                "The model is not clearly better than always answering with the most common class, which scores {baseline:.3}."),
            Self::TestDiffers { training, test } => write!(f,
                "The test pictures differ from the training pictures: balanced accuracy is {training:.3} in cross-validation \
                 and {test:.3} on the test set. Believe the test figure, and add training pictures like the test ones."),
            Self::NeglectedClass { class, recall } => write!(f,
                "Only {:.0}% of the pictures of “{class}” are recognised, which the accuracy hides.", 100.0 * recall),
            Self::FewTestPictures { pictures, groups, low, high } => write!(f,
                "With {pictures} test pictures{}, the true figure may lie anywhere from {low:.2} to {high:.2}.",
                if groups < pictures { format!(" in {groups} groups") } else { String::new() }),
            Self::TooFewGroups => write!(f,
                "The pictures form too few groups to test on, so there is no figure. Add pictures of other scenes or \
                 subjects; `ocellus check` says what was grouped."),
            Self::UntestedClasses(classes) => write!(f,
                "The figures say nothing of {}: too few unrelated pictures are left to test on.", classes.join(", ")),
            Self::UnevenClasses { most, fewest, baseline } => write!(f,
                "The test classes are uneven, with {fewest} to {most} pictures: always answering with the largest has an accuracy \
                 of {baseline:.3}. Balanced accuracy counts each class the same."),
            Self::FewObjects { objects, is_test } => write!(f,
                "The {} pictures have only {objects} objects, so their figures are rough. Label more pictures.",
                if *is_test { "test" } else { "held-out" }),
            Self::OnlyRepeats => write!(f,
                "Every test picture repeats a training picture or is related to one, so the test proves nothing."),
            Self::SomeRepeats { repeats, all } => write!(f,
                "{repeats} of the {all} test pictures repeat a training picture or are related to one, so the first figures are from the others."),
            Self::MorePicturesHelp { fewer, all, before, now } => write!(f,
                "More pictures would help: from {fewer} to {all} of them the score rose from {before:.3} to {now:.3}."),
            Self::EnoughPictures { fewer, all } => write!(f,
                "More pictures of the same kind would help little: {fewer} of them score about as well as {all}."),
            Self::DoubtfulLabels(count) => write!(f,
                "{count} {} wrong or hard: models that had not seen the picture were sure of another class. \
                 See suspects.csv.", if *count == 1 { "label looks" } else { "labels look" }),
            Self::WinnerOnEdge { parameter, is_highest } => write!(f,
                "The winner sits on the edge of its range: it has the {} {parameter} tried. Widen the range.",
                if *is_highest { "highest" } else { "lowest" }),
            Self::TryPretrained => write!(f, "These look like photos: without --no-pretrained, the result is likely to be far better."),
            Self::WithoutNetwork { cause } => write!(f,
                "Trained without the pretrained network, which is usually far better on photos ({cause}). \
                 Train again once it can be downloaded."),
            Self::Note(sentence) => f.write_str(sentence),
            Self::CostOscillates => write!(f, "The cost oscillates to the end. Lower the learning rate."),
            Self::CostSettles { step } => write!(f, "The cost oscillates until step {step}, and then settles."),
            Self::CostStillFalls { percent } => write!(f,
                "The cost has not converged: it still fell by {percent:.1}% in the last tenth of the steps."),
            Self::Unreadable { source, pictures } => write!(f,
                "{} of the pictures in {source} cannot be read, and count for nothing{}: {}.",
                pictures.len(), if pictures.len() > MOST_NAMED { ", among them" } else { "" },
                pictures.iter().take(MOST_NAMED).map(|it| format!("{} ({})", it.path, it.cause)).join("; ")),
            Self::LabelTakenAs { ours, theirs } => write!(f,
                "The detector's \"{ours}\" is taken to mean the boxes' \"{theirs}\"."),
            Self::UnlabelledObjects(count) => write!(f,
                "{count} sure {} where nothing is labelled. Look at “Probably never labelled” in the report: an object \
                 without a box is learned as background, and counts as a false alarm.", if *count == 1 { "box lies" } else { "boxes lie" }),
            Self::WeakLabel { label, found, objects, taken_for } => write!(f,
                "Label more pictures of “{label}” next: {found} of its {objects} objects are found{}.",
                taken_for.as_ref().map_or_default(|other| format!(", and many of the others are taken for “{other}”"))),
            Self::SmallObjectsMissed { small, others } => write!(f,
                "Only {:.0}% of the objects below 32 pixels are found, against {:.0}% of the others. Label more small ones, \
                 or take the pictures from closer.", 100.0 * small, 100.0 * others),
            Self::FewGoodPictures { groups, rate } => write!(f,
                "With {groups} unrelated good {}, the threshold is an estimate: holding false alarms to {}% takes {:.0} or more.",
                if *groups == 1 { "picture" } else { "pictures" }, (1e6 * rate).round() / 1e4, (1.0 / rate.max(1e-9) - 1.0).ceil()),
            Self::SuspectPictures(count) => write!(f,
                "{count} of the good pictures {} unlike all the others, and the model does not learn from such. \
                 See suspects.csv, and take out any that is faulty.", if *count == 1 { "is" } else { "are" }),
            Self::NoFaultsToTest => write!(f,
                "There are no faulty pictures, so it is not known how many faults the model finds. Put some in a folder beside \
                 one named `good`."),
            Self::MoreFalseAlarms { found, stated } => write!(f,
                "{:.0}% of the good test pictures are called anomalous, and the threshold was set for {}%. They differ from the \
                 training pictures: add good pictures like them.", 100.0 * found, (1e6 * stated).round() / 1e4),
            Self::MissedKind { kind, recall } => write!(f,
                "Only {:.0}% of the pictures of “{kind}” reach the threshold. If more false alarms are bearable, train with \
                 --threshold fpr=0.1.", 100.0 * recall),
            Self::UnknownLabels(labels) => write!(f,
                "The detector does not know {}: those boxes are left out.", labels.join(", ")),
        }
    }
}
