//! The model's table: an SVM, and the alterations of the pictures that it is tried with.

use ocellus_core::params;
use ocellus_picture::Augmentation;
use ocellus_train::{ModelSettings, OneOrMany};
use serde_json::{Value, json};

use super::budget::Budget;
use super::framing::Framing;
use crate::Effort;
use crate::recipe::Recipe;

/// Below this many copies, turning them at random leaves too much of the circle uncovered.
const LEAST_COPIES_FOR_TURNING: usize = 3;

/// A fifth of the size. With one bit less, the scores of pictures near the boundary move visibly.
pub const SUPPORT_BITS: u8 = 6;

pub fn svm(
    recipe: &mut Recipe,
    features: &[&str],
    framing: &Framing,
    budget: &Budget,
    effort: Effort,
) -> ModelSettings {
    let mut gammas = [0.4, 0.2].map(Value::from)[..effort.pick([1, 2, 2])].to_vec();
    // A narrow kernel has nothing to say of a picture unlike all it has seen, so it is kept for large sets.
    gammas.extend(budget.compression_samples.map(|_| json!(1)));
    let why = "Cross-validation finds out which of these changes keep a picture's class; {} changes nothing.";
    recipe.comment(&["models", "svm", "augment"], why);
    let why = "Candidates come sturdiest first, and a later one has to lead by more than this.";
    recipe.comment(&["models", "svm", "tolerance"], why);
    ModelSettings {
        params: params! { "c": [10, 2], "relative_gamma": gammas, "bits": SUPPORT_BITS },
        augment: (budget.copies > 0).then(|| OneOrMany::Many(augmentations(framing, budget))),
        average_views: if framing.is_patch { 0 } else { budget.copies },
        search_samples: budget.search_samples,
        feature_samples: budget.compression_samples,
        average: effort.pick([1, 1, 3]),
        tolerance: budget.tolerance(),
        learning_curve: effort > Effort::Quick,
        ..ModelSettings::new("svm", features)
    }
}

/// Small shifts are always among the changes, since new pictures are seldom framed as well as the
/// old, which cross-validation cannot see. It can see whether a mirror, a turn or other light changes the class.
fn augmentations(framing: &Framing, budget: &Budget) -> Vec<Augmentation> {
    let (copies, none) = (budget.copies, Augmentation::default());
    let mirrored = match framing.is_patch {
        true => moved(copies),
        false if copies == 1 => return vec![Augmentation { copies, mirror: true, ..none }, none],
        // A crop would cut off a subject at the edge.
        false => Augmentation { copies, mirror: true, shift: 0.03, ..none },
    };
    let may_turn = copies >= LEAST_COPIES_FOR_TURNING && budget.search_samples.is_none();
    let retaken = framing.is_patch.then_some(Augmentation { retake: true, ..mirrored });
    let turned = may_turn.then_some(Augmentation {
        rotate: 180.0,
        crop: if framing.is_patch { 0.0 } else { 0.3 },
        ..mirrored
    });
    let unmirrored = Augmentation { mirror: false, ..mirrored };
    retaken.into_iter().chain([mirrored, unmirrored]).chain(turned).collect()
}

/// Copies of a patch that are framed a little differently.
pub fn moved(copies: usize) -> Augmentation {
    Augmentation { copies, mirror: true, shift: 0.1, scale: 0.2, rotate: 15.0, ..Augmentation::default() }
}
