use itertools::{Itertools, iproduct};
use ocellus_artifact::MemoryCache;
use ocellus_core::{Dataset, Digest, Picture, Shape, Sign, generator};
use ocellus_picture::{encode_png, resize};
use rand::RngExt;
use test_support::{Folder, frame, jpeg, photo, png, with_time};

use crate::{DataSettings, Source, assemble};

fn dataset(folder: &Folder, path: &str) -> Dataset {
    let source = Source::open(&folder.join(path)).unwrap();
    assemble(&source, &DataSettings::new("".into()), 0, &MemoryCache::default()).unwrap()
}

/// The number of groups, the size of the largest, and the signs.
fn grouped(folder: &Folder, path: &str) -> (usize, usize, Vec<Sign>) {
    let summary = dataset(folder, path).groups;
    (summary.groups, summary.largest, summary.reasons.iter().map(|reason| reason.sign).collect())
}

fn class(scene: u64) -> &'static str {
    ["a", "b"][scene as usize % 2]
}

/// A name that says nothing.
fn hashed(number: u64) -> String {
    Digest::of_value(&number).to_string()[..12].replace(|letter: char| letter.is_ascii_digit(), "x")
        + &"z".repeat(number as usize % 7)
}

fn shaken(scenes: u64, frames: u64, shake: f32) -> Folder {
    let folder = Folder::of("");
    for scene in 0..scenes {
        let photo = photo(scene);
        for number in scene * frames..(scene + 1) * frames {
            folder.write(
                &format!("{}/{}.png", class(scene), hashed(number)),
                encode_png(&frame(&photo, number, shake)),
            );
        }
    }
    folder
}

fn drawn(count: usize, pixel: impl Fn(usize, usize, usize) -> u8) -> Folder {
    let folder = Folder::of("");
    for number in 0..count {
        let pixels = (0..48 * 48).map(|at| pixel(number, at % 48, at / 48)).collect();
        let path = format!("{}/{number}.png", class(number as u64));
        folder.write(&path, encode_png(&Picture::from_bytes(Shape::gray(48, 48), pixels)));
    }
    folder
}

#[test]
fn shaken_frames_are_one_scene_whatever_their_names_and_number() {
    for (scenes, frames) in [(30, 15), (2, 40)] {
        let (groups, largest, signs) = grouped(&shaken(scenes, frames, 0.08), "");
        assert_eq!((groups, largest, signs.last()), (scenes as usize, frames as usize, Some(&Sign::Scene)));
    }
}

#[test]
fn frames_too_small_to_align_are_joined_by_their_numbers() {
    let folder = Folder::of("");
    for (scene, shot) in iproduct!(0..40, 0..5) {
        let picture = resize(&frame(&photo(scene), scene * 5 + shot, 0.08), 20, 20);
        folder.write(&format!("{}/IMG_{:04}.png", class(scene), scene * 5 + shot), encode_png(&picture));
    }
    let (groups, largest, signs) = grouped(&folder, "");
    assert_eq!((groups, largest, signs.last()), (40, 5, Some(&Sign::Sequence)));
}

#[test]
fn names_subfolders_a_column_and_times_join_pictures_that_look_unrelated() {
    let all = || iproduct!(0..12, 0..3).map(|(scene, shot)| (scene, class(scene), scene * 3 + shot));
    let named = |name: fn(u64, u64) -> String| {
        Folder::of(&all().map(|(scene, class, n)| format!("{class}/{}.png", name(scene, n))).join(" "))
    };
    let exported = named(|scene, number| format!("photo{scene}_jpg.rf.{}", hashed(number)));
    assert_eq!(grouped(&exported, ""), (12, 3, vec![Sign::Name]));
    assert_eq!(
        grouped(&named(|scene, number| format!("2024/site{scene}/{number}")), ""),
        (12, 3, vec![Sign::Folder])
    );
    assert_eq!(grouped(&named(|scene, number| format!("kind{}/{number}", scene % 4)), ""), (36, 1, vec![]));

    let listed = named(|_, number| number.to_string());
    let rows = all().map(|(scene, class, n)| {
        format!("{class}/{n}.png;{class};{} {scene}", ["Site", "site"][n as usize % 2])
    });
    listed.write("list.csv", format!("path;label;Group\r\n{}", rows.format("\r\n")));
    assert_eq!(grouped(&listed, "list.csv"), (12, 3, vec![Sign::Column]));

    let timed = Folder::of("");
    all().for_each(|(scene, class, n)| {
        timed.write(&format!("{class}/{}.jpg", hashed(n)), with_time(&jpeg(&photo(n), 80), 60 * scene + n))
    });
    assert_eq!(grouped(&timed, ""), (12, 3, vec![Sign::Time]));
}

#[test]
fn things_that_merely_look_alike_stay_apart() {
    let chance =
        |number: usize, at: usize, most| generator(number as u64, "alike", at as u64).random_range(0..most);
    let stripes = drawn(80, |n, x, y| if ([x, y][n % 2] + chance(n, 0, 8)) % 8 < 4 { 60 } else { 160 } + chance(n, x + 48 * y, 40) as u8);
    let discs = drawn(80, |n, x, y| {
        let [x, y] = [x.abs_diff(20 + chance(n, 0, 8)), y.abs_diff(20 + chance(n, 1, 8))];
        if [x * x + y * y, x.max(y).pow(2)][n % 2] < 80 + chance(n, 2, 100) { 220 } else { 30 }
    });
    let fixture = frame(&photo(0), 0, 0.0).bytes().into_owned();
    let parts =
        drawn(80, |n, x, y| fixture[3 * (x + 48 * y)] / 4 * 3 + chance(n, x / 2 + 48 * (y / 2), 30) as u8);
    for folder in [stripes, discs, parts] {
        let dataset = dataset(&folder, "");
        assert!(dataset.groups.groups >= 64 && dataset.test.len() >= 14, "{:?}", dataset.groups);
    }
}

#[test]
fn a_relative_in_a_given_test_split_counts_as_seen() {
    let folder = Folder::of("train/b/x.png test/b/y.png");
    folder.write("train/a/1.png", encode_png(&frame(&photo(7), 1, 0.1)));
    folder.write("test/a/other.png", encode_png(&frame(&photo(7), 2, 0.1)));
    assert_eq!(dataset(&folder, "").test_seen, [true, false]);
}

#[test]
fn nothing_is_held_out_of_a_few_scenes() {
    let few = dataset(&shaken(12, 6, 0.05), "");
    assert!(few.has_few_groups && few.test.is_empty());
}

#[test]
fn masks_and_drawings_are_no_data_but_a_class_called_mask_is() {
    let mask = encode_png(&Picture::from_bytes(
        Shape::gray(40, 30),
        (0..1200).map(|at| if at % 40 < 9 { 255 } else { 0 }).collect(),
    ));
    let folder = Folder::of("a/1.jpg a/2.jpg b/3.jpg b/4.jpg b/4.boxes.png");
    ["a/1.png", "a/2_mask.png", "masks/3.png", "b/Ground_Truth/4.png"]
        .iter()
        .for_each(|path| folder.write(path, &mask));
    let found = dataset(&folder, "");
    assert_eq!((found.classes.len(), found.groups.pictures, found.skipped.len()), (2, 4, 4));

    let faces = Folder::of("mask/1.png mask/2_mask.png none/1.png");
    faces.write("none/2.png", png(9));
    assert_eq!(dataset(&faces, "").groups.pictures, 4);
}
