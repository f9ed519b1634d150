//! The XML that several formats share.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use ocellus_core::{DataError, Result};
use ocellus_dataset::number;
use roxmltree::Node;

/// No box file comes near this.
const DEEPEST: usize = 64;
/// The declaration lies within so many bytes of the start.
const DECLARATION_BYTES: usize = 200;

pub struct Document<'a> {
    tree: roxmltree::Document<'a>,
    /// Where each line starts.
    lines: Vec<usize>,
}

impl<'a> Document<'a> {
    /// The document, if its outermost element has this name.
    pub fn with_root(name: &str, text: &'a str) -> Result<Option<Self>> {
        let first =
            text.split('<').skip(1).find(|tag| tag.starts_with(char::is_alphabetic)).unwrap_or_default();
        let first = first.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
        first.eq_ignore_ascii_case(name).then(|| Self::parse(text)).transpose()
    }

    fn parse(text: &'a str) -> Result<Self> {
        let too_deep = DataError::PastLimit { format: "XML", most: DEEPEST, what: "nested levels" };
        (depth(text) <= DEEPEST).ok_or(too_deep)?;
        let body = text.trim_start();
        let tree = roxmltree::Document::parse(body)
            .map_err(|error| DataError::Syntax { format: "XML", detail: error.to_string() })?;
        let skipped = text.len() - body.len();
        let breaks = text.match_indices('\n').map(|(position, _)| (position + 1).saturating_sub(skipped));
        Ok(Self { tree, lines: [0].into_iter().chain(breaks).collect() })
    }

    pub fn root(&self) -> Node<'_, 'a> {
        self.tree.root_element()
    }

    pub fn line(&self, node: Node) -> usize {
        self.lines.partition_point(|&start| start <= node.range().start)
    }
}

/// The text of a file, in the encoding that it declares if it is XML.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    // imglab declares Latin-1 and writes UTF-8, which text in one byte a letter is hardly ever by chance.
    let is_meant =
        |it: &&'static Encoding| *it != UTF_8 && !(it.is_single_byte() && str::from_utf8(bytes).is_ok());
    let Some(encoding) = declared_encoding(bytes).filter(is_meant) else {
        return ocellus_dataset::text(bytes);
    };
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    Ok(text.ok_or(DataError::NotEncodedAs { encoding: encoding.name().into() })?)
}

/// None behind a byte order mark, which counts for more.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
    let start = String::from_utf8_lossy(&start[..start.len().min(DECLARATION_BYTES)]);
    let label = start.split_once("?>")?.0.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

pub fn children<'a, 'b>(node: Node<'a, 'b>, name: &str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| is_named(*child, name))
}

/// The attribute, or the text of the child, with this name. Empty if there is neither.
pub fn value<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    let child = || children(node, name).next()?.text();
    let attribute = node.attributes().find(|attribute| attribute.name().eq_ignore_ascii_case(name));
    attribute.map(|attribute| attribute.value()).or_else(child).unwrap_or_default().trim()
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
