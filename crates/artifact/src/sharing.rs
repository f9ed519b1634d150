//! A large part that a model has in several places, such as a network, is stored once.

use ocellus_core::{Part, Result};

use crate::part::{node, settings};

const SAME: &str = "same";
const LARGE_BYTES: usize = 4096;

/// The tree in which each large part that repeats an earlier one is replaced by that one's number among the large parts.
pub fn without_repeats(mut root: Part) -> Part {
    let mut earlier: Vec<&Part> = Vec::new();
    for part in ends(&mut root).into_iter().filter(|part| part.bytes.len() >= LARGE_BYTES) {
        match earlier.iter().position(|earlier| *earlier == part) {
            Some(number) => *part = node(SAME, &number, []),
            None => earlier.push(part),
        }
    }
    root
}

/// The tree that [`without_repeats`] was given, if it left anything out.
pub fn with_repeats(root: &Part) -> Result<Option<Part>> {
    fn has_gaps(part: &Part) -> bool {
        part.name == SAME || part.children.iter().any(has_gaps)
    }
    if !has_gaps(root) {
        return Ok(None);
    }
    let (mut root, mut earlier) = (root.clone(), Vec::<&Part>::new());
    for part in ends(&mut root) {
        if part.name == SAME {
            *part = (*earlier.get(settings::<usize>(part)?).ok_or_else(|| part.damaged())?).clone();
        } else if part.bytes.len() >= LARGE_BYTES {
            earlier.push(part);
        }
    }
    Ok(Some(root))
}

/// The parts without children, in the file's order.
fn ends(part: &mut Part) -> Vec<&mut Part> {
    if part.children.is_empty() { vec![part] } else { part.children.iter_mut().flat_map(ends).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack;

    #[test]
    fn a_repeated_part_is_stored_once_and_comes_back() {
        let large = |value: u8| pack("large", 1, &vec![value; LARGE_BYTES]);
        let tree =
            node("root", &(), [large(1), node("inner", &(), [large(2), large(1)]), large(2), large(3)]);
        let mut stored = without_repeats(tree.clone());
        assert_eq!(with_repeats(&stored).unwrap().unwrap(), tree);
        assert_eq!(ends(&mut stored).iter().filter(|part| part.name == "large").count(), 3);
        assert!(with_repeats(&node("root", &(), [node(SAME, &0, [])])).is_err());
    }
}
