use ndarray::{Axis, s};
use ocellus_core::{Explanation, Params, Picture, Shape, params};
use serde_json::json;

use super::{assert_close, build, drawn, extract, noise, registry, row};
use crate::ChannelSettings;
use crate::planar::flat;

fn names() -> Vec<&'static str> {
    registry().extractors.iter().map(|kind| kind.name()).collect()
}

#[test]
fn blank_pictures_give_finite_values() {
    for name in names() {
        for (shape, level) in [(Shape::gray(33, 32), 0), (Shape::rgb(32, 35), 0), (Shape::rgb(32, 35), 255)] {
            let row =
                extract(name, &Params::default(), &Picture::from_bytes(shape, vec![level; shape.values()]));
            assert!(!row.is_empty() && row.iter().all(|value| value.is_finite()), "{name} on {shape}");
        }
    }
}

#[test]
fn a_picture_of_any_size_gives_a_row_or_says_how_to_enlarge_it() {
    for name in names() {
        for (width, height) in [(1, 1), (1, 40), (2, 2), (3, 5), (4, 4), (7, 6), (40, 9), (17, 16)] {
            let picture = noise(Shape::rgb(width, height));
            match build(name, &Params::default(), &picture) {
                Ok(extractor) => {
                    assert!(row(extractor.as_ref(), &picture).iter().all(|value| value.is_finite()))
                }
                Err(error) => assert!(error.remedy.unwrap().contains("resize"), "{name}"),
            }
        }
    }
    let error = build("hog", &Params::default(), &noise(Shape::gray(15, 20))).err().unwrap();
    assert_eq!(error.cause, "hog: the pictures are 15 x 20 grey, and this `cell` needs 16 x 16 or more");
}

#[test]
fn a_saved_extractor_gives_the_same_row_and_refuses_another_shape() {
    let picture = noise(Shape::rgb(40, 33));
    for name in names() {
        let extractor = build(name, &Params::default(), &picture).unwrap();
        let loaded = registry().extractor(name).unwrap().load(&extractor.save()).unwrap();
        assert_eq!(row(loaded.as_ref(), &picture), row(extractor.as_ref(), &picture), "{name}");
        assert_eq!(loaded.explain(&picture), extractor.explain(&picture), "{name}");
        let error = loaded.extract_all(&[&noise(Shape::gray(40, 33))]).unwrap_err();
        assert!(error.cause.contains("40 x 33 grey"), "{name}");
    }
}

#[test]
fn box_filters_pool_their_responses() {
    let picture = noise(Shape::gray(9, 8));
    let responses = extract("box_filters", &params! { "brick": 2, "zoom": 1 }, &picture);
    let corner = || (0..16).map(|at| responses[at / 4 * 9 + at % 4]);
    let [max, abs_max] = ["max", "abs_max"]
        .map(|pool| extract("box_filters", &params! { "brick": 2, "pool": pool }, &picture));
    assert_eq!(max.len(), 4 * 2 * 2);
    let farthest = corner().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap();
    assert_close(&[max[0], abs_max[0]], &[corner().fold(f32::MIN, f32::max), farthest], 1e-5, "first region");
}

#[test]
fn box_filters_show_filters_responses_and_features() {
    let picture = noise(Shape::gray(19, 19));
    let explanations = build("box_filters", &Params::default(), &picture).unwrap().explain(&picture);
    let first_tiles = explanations.iter().map(|explanation| match explanation {
        Explanation::Tiles { tiles, .. } => (tiles.len(), tiles[0].shape.width, tiles[0].shape.height),
        other => panic!("{other:?}"),
    });
    assert_eq!(first_tiles.collect::<Vec<_>>(), [(4, 16, 8), (4, 19, 19), (4, 5, 5)]);
}

#[test]
fn overlapping_haar_features_of_a_ramp_are_its_slope_times_the_brick() {
    let settings = params! { "brick": 4, "scales": 1, "overlap": true };
    let row = extract("haar", &settings, &drawn(12, 8, |x, _| 10 * x as u8));
    assert_close(&row[..12], &[[40.0 / 255.0; 9].as_slice(), &[0.0; 3]].concat(), 1e-6, "edges");
}

#[test]
fn a_ramp_falls_in_the_channel_of_its_direction() {
    let settings =
        ChannelSettings { orientations: 8, signed: true, contrast_radius: 0, ..Default::default() };
    for (bin, dx, dy) in [(0, 2, 0), (1, 2, 2), (2, 0, 2), (5, -2, -2), (7, 2, -2)] {
        let map = settings.map(&drawn(24, 24, |x, y| (128 + dx * x as i32 + dy * y as i32) as u8));
        let magnitude = 2.0 * f64::from(dx).hypot(f64::from(dy)) as f32 / 255.0;
        let mut expected = [0.0; 9];
        (expected[0], expected[1 + bin]) = (magnitude, magnitude);
        assert_close(&map.slice(s![1.., 3, 3]).to_vec(), &expected, 1e-5, "middle cell");
    }
}

#[test]
fn colour_channels_are_cie_luv() {
    let red = Picture::from_bytes(Shape::rgb(4, 4), [255, 0, 0].repeat(16));
    assert_close(&flat(&ChannelSettings::default().map(&red))[..3], &[0.5324, 1.7501, 0.3776], 1e-3, "red");
}

#[test]
fn the_map_of_a_large_picture_holds_the_maps_of_its_parts() {
    let (settings, picture) = (ChannelSettings::default(), noise(Shape::rgb(403, 301)));
    let whole = settings.map(&picture);
    let part = settings.map(&picture.crop(40, 60, 64, 120));
    let inside = part.slice(s![.., 3..27, 3..13]).to_owned();
    assert_close(flat(&inside), flat(&whole.slice(s![.., 18..42, 13..23]).to_owned()), 1e-5, "inner cells");
    assert_eq!(whole.len_of(Axis(0)), settings.names(3).len());
}

#[test]
fn soft_cells_share_what_lies_at_their_edge_with_the_next() {
    let settings = params! { "soft_cells": true, "blur_pixels": false, "blur_cells": false };
    let row = extract("channels", &settings, &drawn(12, 4, |x, _| if x / 2 == 2 { 255 } else { 0 }));
    assert_close(&row[..3], &[0.125, 0.375, 0.0], 1e-6, "brightness");
}

#[test]
fn the_covariance_of_stripes_is_the_power_of_their_one_pattern() {
    // Every patch is ±(1, -1, 1, -1) / 2, so the matrix has one eigenvalue, which is 1.
    let settings = params! { "patches": json!({ "side": 2, "contrast_floor": 1e-6 }), "power": 0.5 };
    let row = extract("covariance", &settings, &drawn(90, 7, |x, _| 200 * (x % 2) as u8));
    assert_close(
        &row,
        &[1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, 1.0, -1.0, 1.0].map(|sign| sign / 4.0),
        0.012,
        "triangle",
    );
}

#[test]
fn patch_features_find_a_texture_nearer_to_its_shifted_self_than_to_another() {
    let waves = |turn: usize, shift: usize| {
        drawn(48, 48, |x, y| (128.0 + 90.0 * ((x + turn * y + shift) as f32 * 0.7).sin()) as u8)
    };
    let pictures = [waves(1, 0), waves(1, 4), waves(0, 0)];
    let pictures = pictures.each_ref();
    for (name, content) in
        ["covariance", "dictionary"].into_iter().flat_map(|name| [(name, "pixels"), (name, "gradients")])
    {
        let settings = params! { "patches": json!({ "of": content, "side": 3 }) };
        let extractor =
            registry().extractor(name).unwrap().build(&settings, pictures[0].shape, &pictures, 1).unwrap();
        let rows = extractor.extract_all(&pictures).unwrap();
        let distance = |other: usize| (&rows.row(0) - &rows.row(other)).pow2().sum();
        assert!(10.0 * distance(1) < distance(2), "{name} of {content}");
    }
}

#[test]
fn no_row_depends_on_the_number_of_threads() {
    let picture = noise(Shape::rgb(130, 70));
    for name in names() {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| extract(name, &Params::default(), &picture))
        });
        assert_eq!(one, three, "{name}");
    }
}
