//! Made-up pictures and folders for the tests of several crates.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use image::codecs::jpeg::JpegEncoder;
use ocellus_core::random::generator;
use ocellus_core::{Picture, Rect, Shape};
use rand::RngExt;
use tempfile::TempDir;

use ocellus_picture::{encode_png, resize, resize_part};

/// A smooth colour picture that differs from those of other seeds.
pub fn scene(seed: u64, width: usize, height: usize) -> Picture {
    let mut random = generator(seed, "scene", 0);
    let blobs = Picture::from_bytes(Shape::rgb(6, 6), (0..108).map(|_| random.random()).collect());
    resize(&blobs, width, height)
}

/// A picture with detail everywhere, as a photo has.
pub fn photo(seed: u64) -> Picture {
    let mut random = generator(seed, "photo", 0);
    let grain = Picture::from_bytes(Shape::rgb(20, 20), (0..1200).map(|_| random.random()).collect());
    let [broad, grain] = [scene(seed, 96, 96), resize(&grain, 96, 96)];
    let mixed = broad.bytes().iter().zip(grain.bytes().iter()).map(|(&a, &b)| a / 3 * 2 + b / 4).collect();
    Picture::from_bytes(broad.shape, mixed)
}

/// The photo from a camera that shakes by up to this share, in changing light.
pub fn frame(photo: &Picture, seed: u64, shake: f32) -> Picture {
    let (mut random, side) = (generator(seed, "frame", 0), photo.shape.width as f32);
    let [x, y] = [(); 2].map(|()| side * shake * random.random::<f32>());
    let seen = resize_part(
        photo,
        Rect { x, y, width: side * (1.0 - shake), height: side * (1.0 - shake) },
        [48, 48],
    );
    let light = random.random_range(0.93..1.07);
    Picture::from_bytes(
        seen.shape,
        seen.bytes().iter().map(|&value| (f32::from(value) * light) as u8).collect(),
    )
}

/// A JPEG whose EXIF says that it was taken so many seconds after midnight.
pub fn with_time(jpeg: &[u8], seconds: u64) -> Vec<u8> {
    let start = b"\xff\xd8\xff\xe1\0\x48Exif\0\0MM\0\x2a\0\0\0\x08";
    let pointer = b"\0\x01\x87\x69\0\x04\0\0\0\x01\0\0\0\x1a\0\0\0\0";
    let field = b"\0\x01\x90\x03\0\x02\0\0\0\x14\0\0\0\x2c\0\0\0\0";
    let time = format!("2024:05:01 {:02}:{:02}:{:02}\0", seconds / 3600, seconds / 60 % 60, seconds % 60);
    [&start[..], pointer, field, time.as_bytes(), &jpeg[2..]].concat()
}

pub fn png(seed: u64) -> Vec<u8> {
    encode_png(&scene(seed, 40, 30))
}

pub fn jpeg(picture: &Picture, quality: u8) -> Vec<u8> {
    let (mut bytes, Shape { width, height, .. }) = (Vec::new(), picture.shape);
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, quality);
    encoder.encode(&picture.bytes(), width as u32, height as u32, image::ExtendedColorType::Rgb8).unwrap();
    bytes
}

pub fn with_orientation(jpeg: &[u8], orientation: u8) -> Vec<u8> {
    let start = b"\xff\xd8\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    [start, &[orientation, 0, 0, 0, 0, 0, 0][..], &jpeg[2..]].concat()
}

/// The mean absolute difference, in levels.
pub fn difference(a: &Picture, b: &Picture) -> f32 {
    assert_eq!(a.shape, b.shape);
    let total: u32 = a.bytes().iter().zip(b.bytes().iter()).map(|(a, &b)| u32::from(a.abs_diff(b))).sum();
    total as f32 / a.shape.values() as f32
}

pub fn zipped(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub struct Folder(TempDir);

impl Folder {
    /// A folder with a different picture under each of the `paths`, which spaces separate.
    pub fn of(paths: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        (0..).zip(paths.split_whitespace()).for_each(|(seed, path)| folder.write(path, png(seed)));
        folder
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.join(path).parent().unwrap()).unwrap();
        fs::write(self.join(path), bytes).unwrap();
    }

    pub fn join(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    /// A message with the folder's own path taken out.
    pub fn scrub(&self, message: impl ToString) -> String {
        message.to_string().replace(self.root().to_str().unwrap(), "DATA").replace('\\', "/")
    }
}
