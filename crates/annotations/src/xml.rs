//! The XML that VOC and imglab files share.

use ocellus_core::{DataError, Result};
use ocellus_dataset::number;
use roxmltree::Node;

/// The parser recurses, and no box file comes near this.
const DEEPEST: usize = 64;

pub struct Document<'a> {
    tree: roxmltree::Document<'a>,
    /// Where each line starts.
    lines: Vec<usize>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let too_deep = DataError::PastLimit { format: "XML", most: DEEPEST, what: "nested levels" };
        (depth(text) <= DEEPEST).ok_or(too_deep)?;
        let body = text.trim_start();
        let tree = roxmltree::Document::parse(body)
            .map_err(|error| DataError::Syntax { format: "XML", detail: error.to_string() })?;
        let skipped = text.len() - body.len();
        let breaks = text.match_indices('\n').map(|(position, _)| (position + 1).saturating_sub(skipped));
        Ok(Self { tree, lines: [0].into_iter().chain(breaks).collect() })
    }

    /// The outermost element, if it has this name.
    pub fn root(&self, name: &str) -> Option<Node<'_, 'a>> {
        Some(self.tree.root_element()).filter(|root| is_named(*root, name))
    }

    pub fn line(&self, node: Node) -> usize {
        self.lines.partition_point(|&start| start <= node.range().start)
    }
}

pub fn children<'a, 'b>(node: Node<'a, 'b>, name: &str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| is_named(*child, name))
}

/// The attribute, or the text of the child, with this name. Empty if there is neither.
pub fn value<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    let child = || children(node, name).next()?.text();
    node.attribute(name).or_else(child).unwrap_or_default().trim()
}

pub fn measure(node: Node, name: &str) -> Result<f32> {
    match value(node, name) {
        "" => Err(DataError::MissingField { name: name.into() }.into()),
        text => number(text).map_err(|error| error.at(format!("`{name}`"))),
    }
}

pub fn size(node: Node) -> Option<[f32; 2]> {
    Some([measure(node, "width").ok()?, measure(node, "height").ok()?])
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
}

fn is_named(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

/// About how deep the elements nest.
fn depth(text: &str) -> usize {
    let depths = text.split('<').skip(1).scan(0_usize, |depth, tag| {
        let opens = !tag.starts_with(['?', '!'])
            && tag.split_once('>').is_none_or(|(inside, _)| !inside.ends_with('/'));
        *depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { *depth + usize::from(opens) };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
