//! How the pictures are split and the candidates scored, given how many there are of each class.

use itertools::Itertools;
use ocellus_core::{Error, Result};

use super::line;
use super::overview::Overview;

const FOLDS: usize = 5;
/// With fewer pictures, a fifth of them would give too vague a score.
const LEAST_FOR_HOLDING_OUT: usize = 250;
/// A class must keep two groups for the folds once it has given one to the test.
const LEAST_GROUPS_FOR_HOLDING_OUT: usize = 3;
/// From this ratio between the largest class and the smallest, plain accuracy would hide the small one.
const IMBALANCE: usize = 3;

pub struct Validation {
    /// About how many pictures are left to learn from.
    pub training: usize,
    /// How many the saved model learns from.
    pub finally: usize,
    pub folds: usize,
    is_nested: bool,
    is_imbalanced: bool,
}

impl Validation {
    pub fn new(overview: &Overview) -> Result<Self> {
        let Overview { classes, has_test, .. } = overview;
        // Having fewer than two classes is the greater fault, and the run explains that one.
        if let Some((class, _)) = classes.iter().find(|(_, count)| classes.len() > 1 && count.pictures < 2) {
            return Err(Error::new(format!("the class `{class}` has only one training picture"))
                .remedy("add pictures to it, ideally 20 or more, or take the class out"));
        }
        let pictures = overview.pictures();
        let (fewest, most) =
            classes.values().map(|count| count.pictures).minmax().into_option().unwrap_or_default();
        let groups = classes.values().map(|count| count.groups).min().unwrap_or_default();
        let is_nested =
            !has_test && (pictures < LEAST_FOR_HOLDING_OUT || groups < LEAST_GROUPS_FOR_HOLDING_OUT);
        let kept = |count: usize| if *has_test { count } else { count - count.div_ceil(FOLDS) };
        Ok(Self {
            training: if is_nested { pictures } else { kept(pictures) },
            finally: pictures,
            folds: kept(groups).clamp(2, FOLDS),
            is_nested,
            is_imbalanced: most >= IMBALANCE * fewest,
        })
    }

    pub fn data_lines(&self) -> Option<String> {
        self.is_nested
            .then(|| "# Too few pictures to spare some for a test: see `nested`.\nhold_out = 0\n".to_owned())
    }

    pub fn model_lines(&self) -> String {
        let nested = "# Each picture is scored by a whole search that never saw it.\n".to_owned()
            + &line("nested", FOLDS);
        let weights = "# The classes differ much in size, and each is to count the same.\nclass_weight = \"balanced\"\n";
        [if self.is_nested { &nested } else { "" }, if self.is_imbalanced { weights } else { "" }].concat()
    }

    pub fn scoring(&self) -> &'static str {
        if self.is_imbalanced { "balanced_accuracy" } else { "accuracy" }
    }
}
