//! The step on the tiny networks of the `network` crate.

use std::fs;
use std::path::Path;

use ocellus_core::params;
use serde::Deserialize;
use tempfile::TempDir;

use super::*;

const EMBEDDING: Embedding = Embedding { fetch: Some(|_, _, _| panic!("no test downloads")) };
const NETWORKS: [&str; 3] = ["dinov2", "resnet18", "resnet50"];

#[derive(Deserialize)]
struct Expected {
    shape: Shape,
    embedding: Vec<f32>,
}

fn fixture(network: &str) -> String {
    format!("{}/../network/fixtures/{network}", env!("CARGO_MANIFEST_DIR"))
}

fn settings(folder: impl AsRef<Path>) -> Params {
    params! { "model": folder.as_ref().to_str() }
}

/// The script makes the same picture.
fn picture(shape: Shape) -> Picture {
    Picture::from_bytes(shape, (0..shape.values()).map(|index| (index * index % 251) as u8).collect())
}

fn build(folder: impl AsRef<Path>, shape: Shape) -> Result<Box<dyn Extractor>> {
    EMBEDDING.build(&settings(folder), shape, &[], 0)
}

fn embed(extractor: &dyn Extractor, picture: &Picture) -> Vec<f32> {
    extractor.extract_all(&[picture]).unwrap().into_iter().collect()
}

fn copy_of(network: &str) -> TempDir {
    let copy = TempDir::new().unwrap();
    for entry in fs::read_dir(fixture(network)).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
    }
    copy
}

fn edit(folder: &TempDir, file: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(folder.path().join(file)).unwrap();
    change(&mut bytes);
    fs::write(folder.path().join(file), bytes).unwrap();
}

fn refusal(folder: impl AsRef<Path>, shape: Shape) -> String {
    build(folder, shape).err().expect("it should be refused").to_string()
}

#[test]
fn in_32_bits_the_embedding_is_the_publishers() {
    for network in NETWORKS {
        let cases = fs::read(format!("{}/expected.json", fixture(network))).unwrap();
        for Expected { shape, embedding } in serde_json::from_slice::<Vec<_>>(&cases).unwrap() {
            let settings = settings(fixture(network)).with("precision", "float32");
            let ours = embed(&*EMBEDDING.build(&settings, shape, &[], 0).unwrap(), &picture(shape));
            let size = embedding.iter().fold(0.0, |size, value| value.abs().max(size));
            assert_eq!(ours.len(), embedding.len());
            assert!(
                ours.iter().zip(&embedding).all(|(a, b)| (a - b).abs() < 1e-4 * size),
                "{network}, {shape}"
            );
        }
    }
}

#[test]
fn a_saved_network_needs_no_files() {
    for network in NETWORKS {
        let (folder, picture) = (copy_of(network), picture(Shape::rgb(32, 32)));
        let built = build(&folder, picture.shape).unwrap();
        folder.close().unwrap();
        assert_eq!(embed(&*EMBEDDING.load(&built.save()).unwrap(), &picture), embed(&*built, &picture));
    }
}

#[test]
fn a_row_does_not_depend_on_its_batch() {
    let (picture, other) =
        (picture(Shape::rgb(48, 40)), Picture::from_bytes(Shape::rgb(48, 40), vec![9; 5760]));
    let extractor = build(fixture("dinov2"), picture.shape).unwrap();
    let batch = extractor.extract_all(&[&other, &other, &picture, &other]).unwrap();
    assert_eq!(batch.row(2).to_vec(), embed(&*extractor, &picture));
}

#[test]
fn the_means_of_earlier_blocks_follow_the_embedding() {
    let picture = picture(Shape::rgb(24, 16));
    let row = |blocks: usize, means: usize| {
        let settings = settings(fixture("resnet18")).with("blocks", blocks).with("means", means);
        EMBEDDING.build(&settings, picture.shape, &[], 0).map(|extractor| embed(&*extractor, &picture))
    };
    let alone =
        |blocks: &[usize]| blocks.iter().flat_map(|&block| row(block, 0).unwrap()).collect::<Vec<_>>();
    assert_eq!(row(4, 1).unwrap(), alone(&[4, 2]));
    assert_eq!(row(3, 9).unwrap(), alone(&[3, 1, 2]));
    assert_eq!([0, 6].map(|blocks| row(blocks, 0).unwrap_err().setting), [["blocks"]; 2]);
}

#[test]
fn weights_with_another_hash_than_the_pinned_one_are_refused() {
    let copy = copy_of("dinov2");
    let hash = Digest::of(&fs::read(copy.path().join("model.safetensors")).unwrap());
    let pinned = settings(&copy).with("hash", hash.to_string());
    assert!(EMBEDDING.inputs(&pinned).is_ok());
    edit(&copy, "model.safetensors", |bytes| *bytes.last_mut().unwrap() ^= 1);
    assert!(EMBEDDING.inputs(&pinned).unwrap_err().cause.contains("not the one that is asked for"));
}

#[test]
fn the_key_follows_the_weights_and_not_their_place() {
    let key = |folder: &Path| EMBEDDING.inputs(&settings(folder)).unwrap().unwrap();
    let (original, copy) = (key(fixture("dinov2").as_ref()), copy_of("dinov2"));
    assert_eq!(key(copy.path()), original);
    edit(&copy, "model.safetensors", |bytes| *bytes.last_mut().unwrap() ^= 1);
    assert_ne!(key(copy.path()), original);
}

#[test]
fn preparation_is_the_publishers_at_the_size_asked_for() {
    let steps =
        |crop, side| vec![Prepare::Rgb, Prepare::CenterCrop, Prepare::Trim(crop), Prepare::Resize([side; 2])];
    let (dinov2, resnet) = (settings(fixture("dinov2")), settings(fixture("resnet18")));
    assert_eq!(EMBEDDING.preparation(&resnet).unwrap().unwrap(), steps(0.95, 32));
    assert_eq!(EMBEDDING.preparation(&dinov2).unwrap().unwrap(), steps(0.875, 28));
    assert_eq!(EMBEDDING.preparation(&dinov2.clone().with("size", 16)).unwrap().unwrap(), steps(0.875, 16));
    assert_eq!(EMBEDDING.preparation(&dinov2.with("size", 18)).unwrap_err().setting, ["size"]);
}

#[test]
fn names_are_checked_without_a_network() {
    assert!(EMBEDDING.check(&params! { "model": "someone/some-net.v1" }).is_ok());
    for model in ["dinov2-small", "./no-such-folder", "a/../b", "a/b?c", ""] {
        assert_eq!(EMBEDDING.check(&params! { "model": model }).unwrap_err().setting, ["model"]);
    }
    let revision = params! { "model": "a/b", "revision": "../main" };
    assert_eq!(EMBEDDING.check(&revision).unwrap_err().setting, ["revision"]);
}

#[test]
fn unusable_files_are_refused_with_their_cause() {
    let (folder, shape) = (copy_of("resnet18"), Shape::rgb(32, 32));
    fs::copy(format!("{}/model.safetensors", fixture("dinov2")), folder.path().join("model.safetensors"))
        .unwrap();
    assert!(refusal(&folder, shape).contains("`conv1.weight` is missing"));
    edit(&folder, "model.safetensors", |bytes| bytes.truncate(5000));
    assert!(refusal(&folder, shape).contains("not a whole safetensors file"));
    fs::remove_file(folder.path().join("model.safetensors")).unwrap();
    assert!(refusal(&folder, shape).contains("holds no model.safetensors"));
    edit(&folder, "config.json", |bytes| *bytes = br#"{"model_type": "bert"}"#.to_vec());
    assert!(refusal(&folder, shape).contains("of the kind `bert`"));
}

#[test]
fn pictures_of_an_unusable_size_are_refused() {
    assert!(refusal(fixture("dinov2"), Shape::gray(3, 30)).contains("smaller than the network's patches"));
    assert!(refusal(fixture("resnet18"), Shape::rgb(4000, 3000)).contains("up to 1036 pixels"));
}
