//! From a graph to the bytes of its file.

use ocellus_core::graph::{Attribute, Element, Node, Port};
use ocellus_core::{Graph, RELEASE, Value};
use prost::Message;

use crate::messages::{
    AttributeProto, Dimension, Entry, GraphProto, Length, ModelProto, NodeProto, OperatorSet, Shape,
    TensorProto, TensorType, Type, ValueInfo,
};

const INPUT: &str = "image";
/// The version of the file format that came with the operators' version.
const IR_VERSION: i64 = 8;

pub struct Output {
    port: Port,
    info: ValueInfo,
}

impl Output {
    pub fn new(name: &str, value: Value, kind: Element, shape: impl IntoIterator<Item = Length>) -> Self {
        Self { port: value.port, info: info(name, kind, shape) }
    }
}

/// Nodes that no output needs are left out, as are the keys of `metadata` that are null.
pub fn encode(nodes: Vec<Node>, outputs: Vec<Output>, metadata: &serde_json::Value) -> Vec<u8> {
    let input = nodes.iter().position(|node| *node == Node::Input);
    let name =
        |Port { node, output }| if Some(node) == input { INPUT.into() } else { format!("t{node}_{output}") };
    let shape = [Length::Named("height".into()), Length::Named("width".into()), Length::Fixed(3)];
    let mut graph = GraphProto {
        name: "ocellus".into(),
        input: vec![info(INPUT, Element::Uint8, shape)],
        ..Default::default()
    };
    let needed = needed(&nodes, &outputs);
    for (index, node) in nodes.into_iter().enumerate().filter(|(index, _)| needed[*index]) {
        let port = |output| name(Port { node: index, output });
        match node {
            Node::Input => {}
            Node::Constant { kind, shape, bytes } => graph.initializer.push(TensorProto {
                dims: shape.into_iter().map(|length| length as i64).collect(),
                data_type: kind as i32,
                name: port(0),
                raw_data: bytes,
            }),
            Node::Operation { operator, inputs, attributes } => graph.node.push(NodeProto {
                input: inputs.into_iter().map(|input| input.map_or_default(name)).collect(),
                output: Vec::from_fn(if operator == "TopK" { 2 } else { 1 }, port),
                op_type: operator.into(),
                attribute: attributes.into_iter().map(attribute).collect(),
            }),
        }
    }
    for Output { port, info } in outputs {
        let (input, output) = (vec![name(port)], vec![info.name.clone()]);
        graph.node.push(NodeProto { input, output, op_type: "Identity".into(), attribute: Vec::new() });
        graph.output.push(info);
    }
    let entries = metadata.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let model = ModelProto {
        ir_version: IR_VERSION,
        producer_name: "ocellus".into(),
        producer_version: RELEASE.into(),
        graph: Some(graph),
        opset_import: vec![OperatorSet { version: Graph::OPSET }],
        metadata_props: entries
            .map(|(key, value)| Entry { key: key.clone(), value: value.to_string() })
            .collect(),
    };
    model.encode_to_vec()
}

fn needed(nodes: &[Node], outputs: &[Output]) -> Vec<bool> {
    let mut needed = vec![false; nodes.len()];
    outputs.iter().for_each(|output| needed[output.port.node] = true);
    for (index, node) in nodes.iter().enumerate().rev() {
        if let (true, Node::Operation { inputs, .. }) = (needed[index], node) {
            inputs.iter().flatten().for_each(|input| needed[input.node] = true);
        }
    }
    needed
}

fn info(name: &str, kind: Element, shape: impl IntoIterator<Item = Length>) -> ValueInfo {
    let dim = shape.into_iter().map(|length| Dimension { length: Some(length) }).collect();
    let tensor_type = Some(TensorType { elem_type: kind as i32, shape: Some(Shape { dim }) });
    ValueInfo { name: name.into(), kind: Some(Type { tensor_type }) }
}

fn attribute((name, value): (&str, Attribute)) -> AttributeProto {
    let named = AttributeProto { name: name.into(), ..Default::default() };
    match value {
        Attribute::Float(bits) => AttributeProto { kind: 1, f: Some(f32::from_bits(bits)), ..named },
        Attribute::Int(value) => AttributeProto { kind: 2, i: Some(value), ..named },
        Attribute::Text(text) => AttributeProto { kind: 3, s: Some(text.into()), ..named },
        Attribute::Ints(ints) => AttributeProto { kind: 7, ints, ..named },
    }
}
