//! A model as a graph of ONNX's standard operators. Each part of a model adds its own nodes, and the crate `onnx` writes the file.

mod value;

use std::cell::RefCell;

use indexmap::IndexSet;
use ndarray::{ArrayView, Dimension};

pub use self::value::Value;
use crate::{Error, NetworkError};

/// A node that is added twice is there once, so models that share a network compute and store it once.
#[derive(Default)]
pub struct Graph {
    /// Each comes after its inputs.
    nodes: RefCell<IndexSet<Node>>,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Node {
    /// The picture: bytes, by row, column and colour.
    Input,
    /// Its bytes are little-endian.
    Constant { kind: Element, shape: Vec<usize>, bytes: Vec<u8> },
    /// An input that is left out is `None`.
    Operation { operator: &'static str, inputs: Vec<Option<Port>>, attributes: Attributes },
}

/// One output of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Port {
    pub node: usize,
    pub output: usize,
}

/// With ONNX's numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Element {
    Float = 1,
    Uint8 = 2,
    Int8 = 3,
    Int64 = 7,
}

pub type Attributes = Vec<(&'static str, Attribute)>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// The bits of an `f32`.
    Float(u32),
    Int(i64),
    Text(&'static str),
    Ints(Vec<i64>),
}

impl Attribute {
    pub fn float(value: f32) -> Self {
        Self::Float(value.to_bits())
    }

    pub fn sizes(sizes: &[usize]) -> Self {
        Self::Ints(sizes.iter().map(|&size| size as i64).collect())
    }
}

impl Graph {
    /// The version of the standard operators that the nodes follow.
    pub const OPSET: i64 = 18;

    /// The error of a part that has no form in these operators.
    pub fn refusal(part: impl Into<String>) -> Error {
        NetworkError::NotExportable { part: part.into() }.into()
    }

    /// The input as a batch of one picture: floats from 0 to 255, by picture, colour, row and column.
    pub fn picture(&self) -> Value<'_> {
        self.add(Node::Input).cast(Element::Float).transpose(&[2, 0, 1]).unsqueeze(0)
    }

    pub fn scalar(&self, value: f32) -> Value<'_> {
        self.table(ndarray::aview0(&value))
    }

    pub fn floats(&self, values: &[f32]) -> Value<'_> {
        self.table(ndarray::aview1(values))
    }

    pub fn table<D: Dimension>(&self, values: ArrayView<f32, D>) -> Value<'_> {
        self.constant(Element::Float, values.shape(), values.iter().flat_map(|it| it.to_le_bytes()).collect())
    }

    pub fn int(&self, value: i64) -> Value<'_> {
        self.constant(Element::Int64, &[], value.to_le_bytes().into())
    }

    pub fn ints(&self, values: &[i64]) -> Value<'_> {
        self.constant(
            Element::Int64,
            &[values.len()],
            values.iter().flat_map(|it| it.to_le_bytes()).collect(),
        )
    }

    pub fn indices(&self, indices: impl IntoIterator<Item = usize>) -> Value<'_> {
        self.ints(&Vec::from_iter(indices.into_iter().map(|index| index as i64)))
    }

    /// A matrix that the file holds in 8 bits: each row is its `i8`s times its step.
    pub fn quantized(&self, values: Vec<u8>, steps: &[f32]) -> Value<'_> {
        let shape = [steps.len(), values.len() / steps.len()];
        self.constant(Element::Int8, &shape, values).cast(Element::Float) * self.floats(steps).unsqueeze(1)
    }

    pub fn into_nodes(self) -> Vec<Node> {
        self.nodes.into_inner().into_iter().collect()
    }

    fn constant(&self, kind: Element, shape: &[usize], bytes: Vec<u8>) -> Value<'_> {
        self.add(Node::Constant { kind, shape: shape.into(), bytes })
    }

    fn add(&self, node: Node) -> Value<'_> {
        Value { graph: self, port: Port { node: self.nodes.borrow_mut().insert_full(node).0, output: 0 } }
    }
}
