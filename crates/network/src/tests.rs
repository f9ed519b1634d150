//! Tiny networks with random weights, against what PyTorch makes of them (`bench/fixtures/networks.py`).

use std::fs;

use half::{bf16, f16};
use ocellus_core::{Picture, Shape};
use ocellus_math::dot;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::*;

const NETWORKS: [&str; 3] = ["dinov2", "resnet18", "resnet50"];
/// With the least cosine that each has to reach.
const PRECISIONS: [(Precision, f32); 2] = [(Precision::Float32, 0.999_999), (Precision::Int8, 0.999)];

#[derive(Deserialize)]
struct Expected {
    shape: Shape,
    embedding: Vec<f32>,
}

fn file(network: &str, name: &str) -> Vec<u8> {
    fs::read(format!("{}/fixtures/{network}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn json<T: DeserializeOwned>(network: &str, name: &str) -> T {
    serde_json::from_slice(&file(network, name)).unwrap()
}

fn describe(network: &str, weights: &[u8]) -> Description {
    let weights = Weights::parse(weights).unwrap();
    let description =
        if network == "dinov2" { dinov2(&weights, json(network, "config.json")) } else { resnet(&weights) };
    description.unwrap().normalizing([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
}

fn build(network: &str, precision: Precision) -> Network {
    Network::new(describe(network, &file(network, "model.safetensors")), precision).unwrap()
}

/// The script makes the same picture.
fn picture(shape: Shape) -> Picture {
    Picture::from_bytes(shape, (0..shape.values()).map(|index| (index * index % 251) as u8).collect())
}

fn embed(network: &Network, shape: Shape, tokens: Tokens, threads: usize) -> Vec<f32> {
    let request = Request { blocks: &[network.blocks() - 1], tokens, threads };
    let map = network.maps(&picture(shape), request).unwrap().remove(0);
    map.class_token().map_or_else(|| map.mean(), <[_]>::to_vec)
}

/// The cosine, lowered by any difference in length.
fn likeness(a: &[f32], b: &[f32]) -> f32 {
    2.0 * dot(a, b) / (dot(a, a) + dot(b, b))
}

#[test]
fn embeddings_are_those_of_pytorch() {
    for (name, (precision, least)) in itertools::iproduct!(NETWORKS, PRECISIONS) {
        for Expected { shape, embedding } in json::<Vec<_>>(name, "expected.json") {
            let likeness = likeness(&embed(&build(name, precision), shape, Tokens::Class, 1), &embedding);
            assert!(likeness >= least, "{name}, {precision:?}, {shape}: {likeness}");
        }
    }
}

#[test]
fn the_map_of_an_early_block_is_that_of_pytorch() {
    for (name, (precision, least)) in itertools::iproduct!(NETWORKS, PRECISIONS) {
        let network = build(name, precision);
        let request = Request { blocks: &[0, 1], tokens: Tokens::Class, threads: 1 };
        let map = network.maps(&picture(Shape::rgb(22, 13)), request).unwrap().remove(0);
        let size = if name == "dinov2" { [5, 3] } else { [6, 4] };
        assert_eq!(
            ([map.width, map.height], map.channels(), network.stride(0)),
            (size, network.channels(0), 4)
        );
        let places: Vec<_> = map.places().flatten().copied().collect();
        let likeness = likeness(&places, &json::<Vec<_>>(name, "first_map.json"));
        assert!(likeness >= least, "{name}, {precision:?}: {likeness}");
    }
}

#[test]
fn threads_unread_tokens_and_saving_change_no_bit() {
    for (name, (precision, _)) in itertools::iproduct!(NETWORKS, PRECISIONS) {
        let (network, shape) = (build(name, precision), Shape::rgb(70, 52));
        let plain = embed(&network, shape, Tokens::All, 1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
        assert_eq!(pool.install(|| embed(&network, shape, Tokens::All, 11)), plain);
        assert_eq!(embed(&Network::load(&network.save()).unwrap(), shape, Tokens::Class, 1), plain);
    }
}

#[test]
fn weights_in_16_bit_floats_are_read() {
    let published = file("dinov2", "model.safetensors");
    let tensors = SafeTensors::deserialize(&published).unwrap().tensors();
    let Expected { shape, embedding } = json::<Vec<_>>("dinov2", "expected.json").remove(0);
    for dtype in [Dtype::F16, Dtype::BF16] {
        let halve = |word: &[u8; 4]| match (dtype, f32::from_le_bytes(*word)) {
            (Dtype::F16, value) => f16::from_f32(value).to_le_bytes(),
            (_, value) => bf16::from_f32(value).to_le_bytes(),
        };
        let halved: Vec<Vec<_>> =
            tensors.iter().map(|(_, it)| it.data().as_chunks().0.iter().flat_map(halve).collect()).collect();
        let views = tensors
            .iter()
            .zip(&halved)
            .map(|((name, it), bytes)| (name, TensorView::new(dtype, it.shape().into(), bytes).unwrap()));
        let network = Network::new(
            describe("dinov2", &safetensors::serialize(views, None).unwrap()),
            Precision::Float32,
        );
        assert!(likeness(&embed(&network.unwrap(), shape, Tokens::Class, 1), &embedding) > 0.999);
    }
}

#[test]
fn layers_that_do_not_fit_together_are_refused() {
    let refusal = |name, spoil: fn(&mut Description)| {
        let mut description = describe(name, &file(name, "model.safetensors"));
        spoil(&mut description);
        Network::new(description, Precision::Int8).err().unwrap().cause
    };
    assert!(
        refusal("dinov2", |it| it.blocks[1][0].branch[3] = Layer::Attention { heads: 5 }).contains("block 2")
    );
    assert!(
        refusal("dinov2", |it| it.stem[1] = Layer::Unfold(Window { side: 4, stride: 0, padding: 0 }))
            .contains("stem")
    );
    assert!(refusal("resnet18", |it| it.blocks[1][0].shortcut.clear()).contains("block 2"));
    assert!(refusal("resnet18", |it| it.blocks.clear()).contains("block 1"));
}

#[test]
fn the_smallest_picture_is_one_patch_or_one_pixel() {
    let network = build("dinov2", Precision::Int8);
    assert!(network.admit(Shape::gray(3, 30)).is_err());
    assert_eq!(embed(&network, Shape::gray(4, 4), Tokens::All, 1).len(), 12);
    assert_eq!(embed(&build("resnet18", Precision::Int8), Shape::gray(1, 1), Tokens::All, 1).len(), 10);
}
