//! Feeds the same bytes to the readers of model files and pipeline files. None may panic, hang or allocate much.
#![no_main]

use ocellus::core::{Dataset, Part};
use ocellus::{ModelFile, Options, Pipeline, artifact};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(artifact::from_bytes::<ModelFile>(bytes));
    // The fuzzer cannot guess a checksum, so the decoder behind it gets the bytes directly.
    let body = Part { name: String::new(), version: 1, bytes: bytes.to_vec(), children: Vec::new() };
    drop((artifact::unpack::<ModelFile>(&body, 1), artifact::unpack::<Dataset>(&body, 1)));

    let text = String::from_utf8_lossy(bytes).into_owned();
    drop(Pipeline::parse(text, "pipeline.toml".as_ref(), ocellus::registry(), Options::default()));
});
