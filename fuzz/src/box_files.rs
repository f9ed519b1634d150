//! Feeds the same bytes to the readers of box files, class tables and tar archives. None may panic, hang or allocate much.
#![no_main]

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use ocellus::core::{Picture, Shape};
use ocellus::data::{Conversion, Source, encode_png};
use tempfile::TempDir;

const NAMES: [&str; 9] = [
    "data.yaml",
    "boxes.csv",
    "_classes.csv",
    "a.json",
    "a.xml",
    "a.txt",
    "train.txt",
    "ImageSets/train.txt",
    "boxes.dat",
];

/// A box file may name this picture.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let picture = Picture::from_bytes(Shape::gray(64, 64), vec![0; 64 * 64]);
    fs::write(folder.path().join("a.png"), encode_png(&picture)).unwrap();
    fs::create_dir(folder.path().join("ImageSets")).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in NAMES {
        // Class names and lists of pictures are read only beside a box file.
        fs::write(FOLDER.path().join("a.txt"), "0 0.5 0.5 0.5 0.5").unwrap();
        with_file(name, bytes, |_| convert(FOLDER.path()));
    }
    with_file("set.tar", bytes, |path| {
        let Ok(source) = Source::open(path) else { return };
        source.pictures().iter().for_each(|picture| drop(source.read(picture)));
        convert(path);
    });
});

fn with_file(name: &str, bytes: &[u8], read: impl Fn(&Path)) {
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).unwrap();
    read(&path);
    fs::remove_file(path).unwrap();
}

fn convert(path: &Path) {
    drop(Conversion::open(path).map(Conversion::into_coco));
}
