//! Finding the copies of a picture, even if they were resized, recompressed or mirrored.

use rayon::prelude::*;

use super::neighbours;
use super::partition::{Partition, sets_of};
use crate::fingerprint::{Fingerprint, SKETCH_GAIN};

/// A picture that resembles more than this many others is of a kind that looks alike, such as the digit 1
/// or parts on a conveyor, and resemblance alone then proves nothing.
pub const CROWD: usize = 12;

/// The pictures, partitioned into copies of one another.
pub fn find_copies(fingerprints: &[&Fingerprint]) -> Partition {
    let mut copies = Partition::new(fingerprints.len());
    copies.join_all(&sets_of(fingerprints.iter().map(Some)));
    let distinct: Vec<usize> =
        (0..fingerprints.len()).filter(|&index| copies.leader(index) == index).collect();
    let mut sizes = vec![1; fingerprints.len()];
    for (_, a, b) in resemblances(fingerprints, &distinct) {
        let (a, b) = (copies.leader(a), copies.leader(b));
        // The closest pairs come first. Leaders must be alike too, and sets stay small, so no long chain forms.
        if a != b && sizes[a] + sizes[b] <= CROWD + 1 && fingerprints[a].distance(fingerprints[b]) <= 1.5 {
            sizes[a.min(b)] = sizes[a] + sizes[b];
            copies.join(a, b);
        }
    }
    copies
}

/// The pairs of `members` that match and are in no crowd, each with its distance, the closest first.
fn resemblances(fingerprints: &[&Fingerprint], members: &[usize]) -> Vec<(f32, usize, usize)> {
    let (sketches, reaches): (Vec<_>, Vec<_>) = (members.par_iter().map(|&index| fingerprints[index]))
        .map(|fingerprint| (fingerprint.sketch(), SKETCH_GAIN * fingerprint.tolerance()))
        .unzip();
    let mut pairs: Vec<_> = (neighbours::close_pairs(&sketches, &reaches).into_par_iter())
        .map(|(i, j)| (members[i], members[j]))
        .map(|(a, b)| (fingerprints[a].distance(fingerprints[b]), a, b))
        .filter(|&(distance, ..)| distance <= 1.0)
        .collect();
    let mut matches = vec![0; fingerprints.len()];
    pairs.iter().flat_map(|&(_, a, b)| [a, b]).for_each(|index| matches[index] += 1);
    pairs.retain(|&(distance, a, b)| distance == 0.0 || matches[a].max(matches[b]) <= CROWD);
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs
}
