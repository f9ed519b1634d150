use ocellus_core::{Picture, Prepare, Rect, Shape};

use crate::{Augmentation, Window, prepare, resize, warp};
use test_support::{difference, scene};

#[test]
fn mirroring_alone_is_exact_and_only_for_odd_copies() {
    let augmentation = Augmentation { copies: 2, mirror: true, ..Augmentation::default() };
    let picture = Picture::from_bytes(Shape::rgb(2, 1), vec![1, 2, 3, 255, 0, 6]);
    assert_eq!(*augmentation.view(&picture, 1, 0).bytes(), [255, 0, 6, 1, 2, 3]);
    for picture in [scene(0, 19, 23), prepare(scene(0, 19, 23), &[Prepare::Gray, Prepare::Equalize])] {
        assert_eq!(augmentation.view(&picture, 2, 0), picture);
        assert_eq!(augmentation.view(&augmentation.view(&picture, 1, 0), 1, 0), picture);
    }
}

#[test]
fn each_setting_alters_a_view_as_its_copy_and_seed_say() {
    let picture = scene(0, 40, 30);
    for setting in ["shift", "scale", "crop", "brightness", "rotate"] {
        let amount = if setting == "rotate" { 30.0 } else { 0.3 };
        let augmentation: Augmentation =
            serde_json::from_value(serde_json::json!({ "copies": 2, setting: amount })).unwrap();
        augmentation.check().unwrap();
        let [first, again, second, other] =
            [(1, 5), (1, 5), (2, 5), (1, 6)].map(|(copy, seed)| augmentation.view(&picture, copy, seed));
        assert!(first == again && first != picture && first != second && first != other, "{setting}");
        assert_eq!(first.shape, picture.shape);
    }
}

#[test]
fn most_retaken_copies_differ_and_all_stay_near_the_picture() {
    let (picture, augmentation) =
        (scene(0, 40, 30), Augmentation { copies: 40, retake: true, ..Augmentation::default() });
    let gaps: Vec<_> =
        (1..=40).map(|copy| difference(&augmentation.view(&picture, copy, 0), &picture)).collect();
    assert!((20..40).contains(&gaps.iter().filter(|gap| **gap > 0.0).count()), "{gaps:?}");
    assert!(gaps.iter().all(|gap| *gap < 80.0), "{gaps:?}");
}

#[test]
fn settings_without_effect_are_refused() {
    let setting = |augmentation: Augmentation| augmentation.check().unwrap_err().setting;
    assert_eq!(setting(Augmentation { copies: 2, ..Augmentation::default() }), ["copies"]);
    assert_eq!(setting(Augmentation { mirror: true, ..Augmentation::default() }), ["copies"]);
    assert_eq!(setting(Augmentation { copies: 1, shift: 3.0, ..Augmentation::default() }), ["shift"]);
}

#[test]
fn a_window_turns_clockwise_and_repeats_the_edges() {
    let picture = Picture::from_bytes(Shape::gray(2, 2), vec![10, 20, 30, 40]);
    let rect = Rect { x: 0.0, y: 0.0, width: 2.0, height: 2.0 };
    assert_eq!(
        *warp(&picture, Window { rect, degrees: 90.0, mirrored: false }, 2, 2).bytes(),
        [20, 40, 10, 30]
    );
    let beyond = Window { rect: Rect { x: 5.0, ..rect }, ..Window::default() };
    assert_eq!(*warp(&picture, beyond, 2, 2).bytes(), [20, 20, 40, 40]);
}

#[test]
fn a_large_window_agrees_with_cropping_and_resizing() {
    let picture = scene(3, 200, 150);
    let window = Window { rect: Rect { x: 30.0, y: 20.0, width: 120.0, height: 90.0 }, ..Window::default() };
    assert!(
        difference(&warp(&picture, window, 24, 18), &resize(&picture.crop(30, 20, 120, 90), 24, 18)) < 1.5
    );
}
