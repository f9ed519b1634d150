//! Made-up pictures and folders for the tests of several crates.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use image::codecs::jpeg::JpegEncoder;
use ocellus_core::random::generator;
use ocellus_core::{Picture, Shape};
use rand::RngExt;
use tempfile::TempDir;

use ocellus_picture::{encode_png, resize};

/// A smooth colour picture that differs from those of other seeds.
pub fn scene(seed: u64, width: usize, height: usize) -> Picture {
    let mut random = generator(seed, "scene", 0);
    let blobs = Picture::from_bytes(Shape::rgb(6, 6), (0..108).map(|_| random.random()).collect());
    resize(&blobs, width, height)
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
