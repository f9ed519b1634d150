use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgba};
use ocellus_core::Prepare::{CenterCrop, Equalize, Gray, Resize, Rgb, Trim};
use ocellus_core::{Picture, Shape};
use proptest::prelude::*;

use crate::decode::decode_reduced;
use crate::prepare::prepared_shape;
use crate::{byte_steps, check_preparation, decode, from_image, load, peek, prepare, thumbnail};
use test_support::{difference, jpeg, scene, with_orientation};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn pillow(name: &str) -> Picture {
    decode(&fixture(name)).unwrap()
}

fn saved(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn gray_and_fit_agree_with_pillow() {
    assert_eq!(prepare(pillow("scene.png"), &[Gray]), pillow("gray.png"));
    assert!(
        difference(&prepare(pillow("scene.png"), &[CenterCrop, Resize([20, 20])]), &pillow("fit.png")) < 0.35
    );
}

#[test]
fn lossy_files_show_their_scene() {
    for name in ["restarts.jpg", "dense.jpg", "progressive.jpg", "cmyk.jpg", "turned.webp"] {
        assert!(difference(&pillow(name), &pillow("scene.png")) < 3.5, "{name}");
        assert_eq!(peek(&fixture(name)).unwrap(), Shape::rgb(75, 52));
    }
    assert!(difference(&pillow("gray.jpg"), &pillow("gray.png")) < 2.0);
}

#[test]
fn deep_values_are_scaled_and_alpha_lies_over_white() {
    let deep = ImageBuffer::<Luma<u16>, _>::from_raw(3, 1, vec![0, 0x8080, 0xffff]).unwrap().into();
    assert_eq!(*decode(&saved(&deep, ImageFormat::Png)).unwrap().bytes(), [0, 128, 255]);
    let clear = ImageBuffer::<Rgba<u8>, _>::from_raw(2, 1, vec![9, 9, 9, 0, 0, 255, 0, 51]).unwrap().into();
    assert_eq!(*from_image(&clear).bytes(), [255, 255, 255, 204, 255, 204]);
}

#[test]
fn reduced_decoding_follows_the_plain_path_in_every_orientation() {
    let bytes = jpeg(&scene(1, 691, 533), 90);
    for (orientation, side) in itertools::iproduct!(1..=8, [30, 60, 120]) {
        let (bytes, steps) = (with_orientation(&bytes, orientation), [Rgb, CenterCrop, Resize([side, side])]);
        let plain = decode(&bytes).unwrap();
        assert_eq!(plain.shape.width, if orientation < 5 { 691 } else { 533 });
        let difference = difference(&load(&bytes, &steps).unwrap(), &prepare(plain, &steps));
        assert!(difference < 0.7, "{difference} for orientation {orientation} at {side}");
    }
}

#[test]
fn a_jpeg_at_a_reduced_scale_gives_the_means_of_blocks() {
    for (name, block) in itertools::iproduct!(["restarts.jpg", "dense.jpg", "gray.jpg"], [4, 8]) {
        let reduced =
            prepare(decode_reduced(&fixture(name), None, |_| block as f64).unwrap().picture, &[Gray]);
        assert_eq!(reduced.shape, Shape::gray(75_usize.div_ceil(block), 52_usize.div_ceil(block)));
        let [width, height] = [75 / block, 52 / block];
        let plain = prepare(pillow(name), &[Gray]);
        let mean = |(y, x)| plain.crop(x * block, y * block, block, block).floats().iter().sum::<f32>();
        let means = itertools::iproduct!(0..height, 0..width).map(|at| mean(at) / (block * block) as f32);
        let means = Picture::from_floats(Shape::gray(width, height), means.collect());
        let difference = difference(&reduced.crop(0, 0, width, height), &means);
        assert!(difference < 2.0, "{difference} for {name} in blocks of {block}");
    }
}

#[test]
fn a_picture_that_is_cut_short_is_refused_at_every_scale() {
    let image = image::load_from_memory(&fixture("scene.png")).unwrap();
    let formats =
        [ImageFormat::Png, ImageFormat::Bmp, ImageFormat::Gif, ImageFormat::WebP, ImageFormat::Jpeg];
    let files = formats
        .map(|format| saved(&image, format))
        .into_iter()
        .chain(["restarts.jpg", "progressive.jpg"].map(fixture));
    for (bytes, slack, end) in itertools::iproduct!(files, [1.0, 2.0, 4.0, 8.0], [&b""[..], b"\xff\xd9"]) {
        let cut = [&bytes[..bytes.len() * 3 / 4], end].concat();
        let cause = decode_reduced(&cut, None, |_| slack).err().map(|error| error.cause);
        assert!(cause.is_some_and(|cause| cause.contains("cut short")), "{:?} {slack} {end:?}", &bytes[..4]);
    }
}

#[test]
fn a_whole_jpeg_needs_no_end_marker() {
    let names = ["restarts.jpg", "dense.jpg", "progressive.jpg", "cmyk.jpg", "gray.jpg"];
    let ends = [&b""[..], b"\xff", &[0; 100]];
    for (name, slack, end) in itertools::iproduct!(names, [1.0, 2.0, 4.0, 8.0], ends) {
        let whole = fixture(name);
        let [whole, open] = [&whole, &[&whole[..whole.len() - 2], end].concat()]
            .map(|bytes| decode_reduced(bytes, None, |_| slack).map(|it| it.picture));
        assert!(whole.is_ok() && open == whole, "{name} {slack} {end:?}: {:?}", open.err());
    }
}

/// `check` decodes at an eighth of the size, and `train` at whatever it needs.
#[test]
fn every_scale_agrees_on_whether_a_jpeg_is_readable() {
    for name in ["restarts.jpg", "dense.jpg", "progressive.jpg"] {
        let whole = fixture(name);
        for at in (whole.len() / 2..whole.len()).step_by(7) {
            let mut flipped = whole.clone();
            flipped[at] ^= 0x55;
            for (kind, bytes) in
                [&whole[..at], &[&whole[..at], &[0; 5000]].concat(), &flipped].iter().enumerate()
            {
                let verdicts =
                    [1.0, 2.0, 4.0, 8.0].map(|slack| decode_reduced(bytes, None, |_| slack).is_ok());
                assert_eq!(verdicts, [verdicts[0]; 4], "{name}, damage {kind} at {at}");
            }
        }
    }
}

#[test]
fn refusals_name_the_format_or_the_limit() {
    let cause = |bytes: &[u8]| decode(bytes).unwrap_err().cause;
    assert!(cause(b"\0\0\0\x10ftypheic\0\0\0\0").contains("HEIC"));
    assert!(cause(b"\0\0\0\x14ftypavif\0\0\0\0mif1").contains("AVIF"));
    assert!(cause(b"\xff\x0a").contains("JPEG XL"));
    assert!(cause(b"P5 20000 20000 255 ").contains("the limit is 268 million"));
    assert_eq!(peek(b"P6 16320 12240 255 ").unwrap(), Shape::rgb(16320, 12240));
}

#[test]
fn equalizing_gives_the_share_that_is_not_brighter() {
    let once = prepare(Picture::from_bytes(Shape::gray(4, 1), vec![7, 200, 7, 0]), &[Equalize]);
    assert_eq!(*once.floats(), [0.75, 1.0, 0.75, 0.25]);
    assert_eq!(prepare(once.clone(), &[Equalize]), once);
    assert_eq!(byte_steps(&[Gray, Equalize, Rgb]), (&[Gray][..], &[Equalize, Rgb][..]));
}

#[test]
fn impossible_steps_are_refused_by_position() {
    assert_eq!(check_preparation(&[Gray, Resize([0, 4])]).unwrap_err().setting, ["1", "resize"]);
    assert!(check_preparation(&[Trim(f64::NAN)]).is_err());
}

#[test]
fn a_thumbnail_keeps_proportions_and_never_enlarges() {
    let picture = scene(0, 40, 30);
    assert_eq!(thumbnail(&picture, 20).shape, Shape::rgb(20, 15));
    assert_eq!(thumbnail(&picture, 100), picture);
}

proptest! {
    #[test]
    fn any_steps_give_the_predicted_shape(
        (width, height) in (1..30_usize, 1..30_usize),
        steps in prop::collection::vec(prop_oneof![
            prop::sample::select(vec![Gray, Rgb, CenterCrop, Equalize]),
            (0.001..=1.0).prop_map(Trim),
            prop::array::uniform2(1..20_u32).prop_map(Resize),
        ], 0..6),
    ) {
        let picture = scene(0, width, height);
        prop_assert_eq!(prepared_shape(picture.shape, &steps), prepare(picture, &steps).shape);
    }

    #[test]
    fn damage_never_makes_a_reduced_jpeg_panic(damage in prop::collection::vec((0..1000_usize, any::<u8>()), 1..4)) {
        let mut bytes = fixture("restarts.jpg");
        damage.into_iter().for_each(|(position, byte)| bytes[position] = byte);
        if let Ok(decoded) = decode_reduced(&bytes, None, |_| 8.0) {
            prop_assert_eq!(decoded.picture.bytes().len(), decoded.picture.shape.values());
        }
    }
}
