//! Feeds the same bytes to every reader of users' files. None may panic, hang or allocate much.
#![no_main]

use std::sync::LazyLock;

use ocellus::core::{Dataset, Part, Picture, Shape};
use ocellus::{ModelFile, Options, Pipeline, artifact, data};
use tempfile::TempDir;

/// A box file may name this picture.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let picture = Picture::from_bytes(Shape::gray(64, 64), vec![0; 64 * 64]);
    std::fs::write(folder.path().join("a.png"), data::encode_png(&picture)).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(artifact::from_bytes::<ModelFile>(bytes));
    // The fuzzer cannot guess a checksum, so the decoder behind it gets the bytes directly.
    let body = Part { name: String::new(), version: 1, bytes: bytes.to_vec(), children: Vec::new() };
    drop((artifact::unpack::<ModelFile>(&body, 1), artifact::unpack::<Dataset>(&body, 1)));

    let text = String::from_utf8_lossy(bytes).into_owned();
    drop(Pipeline::parse(text, "pipeline.toml".as_ref(), ocellus::registry(), Options::default()));

    // Class names are read only beside a YOLO file.
    std::fs::write(FOLDER.path().join("a.txt"), "0 0.5 0.5 0.5 0.5").unwrap();
    for name in ["data.yaml", "boxes.csv", "boxes.json", "a.xml", "a.txt", "boxes.dat"] {
        let path = FOLDER.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        drop((data::read_boxes(&path), data::read_boxes(FOLDER.path())));
        std::fs::remove_file(path).unwrap();
    }
});
