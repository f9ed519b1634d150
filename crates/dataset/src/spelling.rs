//! Names that are written differently and mean the same.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// The label with its accents composed, since macOS writes `é` as two characters and others as one.
pub fn label(text: &str) -> String {
    text.trim().nfc().collect()
}

/// The name without the differences that a reader overlooks.
pub fn folded(name: &str) -> String {
    name.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// A remark for each two classes that may be one, typed in two ways. They may also be the letters a and A.
pub fn lookalikes(classes: &[String]) -> impl Iterator<Item = String> {
    let pairs = classes.iter().map(|class| (folded(class), class)).sorted().tuple_windows();
    pairs.filter(|((first, _), (second, _))| first == second).map(|((_, first), (_, second))| {
        format!("`{first}` and `{second}` look alike, and are kept as two classes")
    })
}
