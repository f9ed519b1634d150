//! How the pictures are split and the candidates scored, given how many there are of each class.

use itertools::Itertools;
use ocellus_core::{DataError, IMBALANCE, Result};

use super::overview::Overview;

pub const FOLDS: usize = 5;
/// With fewer pictures, a fifth of them would give too vague a score.
const LEAST_FOR_HOLDING_OUT: usize = 250;
/// A class must keep two groups for the folds once it has given one to the test.
const LEAST_GROUPS_FOR_HOLDING_OUT: usize = 3;

pub struct Validation {
    /// About how many pictures are left to learn from.
    pub training: usize,
    /// How many the saved model learns from.
    pub finally: usize,
    pub classes: usize,
    pub folds: usize,
    /// Whether there are too few pictures for a test split.
    pub is_nested: bool,
    pub is_imbalanced: bool,
}

impl Validation {
    pub fn new(overview: &Overview) -> Result<Self> {
        let Overview { classes, has_test, .. } = overview;
        // Having fewer than two classes is the greater fault, and the run explains that one.
        if let Some((class, _)) = classes.iter().find(|(_, count)| classes.len() > 1 && count.pictures < 2) {
            return Err(DataError::LonePicture { class: class.clone() }.into());
        }
        let pictures = overview.pictures();
        let (fewest, most) =
            classes.values().map(|count| count.pictures).minmax().into_option().unwrap_or_default();
        let groups = classes.values().map(|count| count.groups).min().unwrap_or_default();
        let is_nested =
            !has_test && (pictures < LEAST_FOR_HOLDING_OUT || groups < LEAST_GROUPS_FOR_HOLDING_OUT);
        let kept = |count: usize| if *has_test { count } else { count - count.div_ceil(FOLDS) };
        let training = if is_nested { pictures } else { kept(pictures) };
        let (folds, is_imbalanced) = (kept(groups).clamp(2, FOLDS), most >= IMBALANCE * fewest);
        Ok(Self { training, finally: pictures, classes: classes.len(), folds, is_nested, is_imbalanced })
    }
}
