use itertools::Itertools;
use ndarray::{Array2, s};
use ocellus_artifact::{pack, unpack};
use ocellus_core::generator;
use rand::RngExt;

use crate::{Bank, CoreSet, core_set, to_unit_length};

/// Each row lies near the axis that `axis` gives it.
fn rows(count: usize, noise: f32, seed: u64, axis: impl Fn(usize) -> usize) -> Array2<f32> {
    let mut random = generator(seed, "rows", 0);
    let value = |(row, column)| f32::from(column == axis(row)) + random.random_range(-noise..noise);
    let mut rows = Array2::from_shape_fn((count, 40), value);
    to_unit_length(&mut rows);
    rows
}

/// Each ten rows are an item.
fn chosen(rows: &Array2<f32>, size: usize) -> CoreSet {
    let item = |item: usize| Ok(rows.slice(s![10 * item..10 * item + 10, ..]).to_owned());
    core_set(&(0..rows.nrows() / 10).collect_vec(), &item, size, 0).unwrap()
}

#[test]
fn distances_are_those_of_a_plain_search_also_without_some_vectors_and_after_loading() {
    let (known, asked) = (rows(1280, 0.5, 1, |row| row % 7), rows(200, 0.5, 2, |row| row % 9));
    let set = chosen(&known, 5000);
    let plain = |denied: std::ops::Range<usize>| {
        let cosines = asked.dot(&known.t());
        let distance = |cosines: ndarray::ArrayView1<f32>| {
            let allowed = cosines.indexed_iter().filter(|(at, _)| !denied.contains(at)).map(|it| *it.1);
            1.0 - allowed.k_largest_by(3, f32::total_cmp).sum::<f32>() / 3.0
        };
        cosines.outer_iter().map(distance).collect_vec()
    };
    let is_close = |a: Vec<f32>, b: Vec<f32>| a.iter().zip_eq(b).all(|(a, b)| (a - b).abs() < 0.01);
    assert!(is_close(set.bank.distances(asked.view()), plain(0..0)));
    assert!(is_close(set.held_out_distances(asked.view(), &|_| (3, 5)..(110, 0)), plain(35..1100)));
    assert_eq!(set.held_out_distances(asked.view(), &|_| (0, 0)..(128, 0)), [1.0; 200]);
    let loaded: Bank = unpack(&pack("bank", 1, &set.bank), 1).unwrap();
    assert_eq!(loaded.distances(asked.slice(s![100.., ..])), set.bank.distances(asked.view())[100..]);
    assert!(unpack::<Bank>(&pack("bank", 1, &Bank::default()), 1).is_err());
}

#[test]
fn a_core_set_covers_the_rare_rows_that_a_random_one_would_miss() {
    let known = rows(6400, 0.02, 3, |row| if row % 64 == 63 { 1 + row / 64 % 20 } else { 0 });
    let set = chosen(&known, 160);
    assert_eq!(set.bank.len(), 160);
    let covered = set.bank.distances(known.view()).into_iter().skip(63).step_by(64).filter(|&it| it < 0.1);
    assert!(covered.count() >= 90);
}
