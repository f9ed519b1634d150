//! A document as GitHub's Markdown, with its figures in files beside it.

use itertools::Itertools;

use crate::document::{Block, Document, Figure, Headline, Table};
use crate::draw::Drawing;
use crate::text::printable;

pub fn page(document: &Document) -> String {
    let mut paragraphs = vec![format!("# {}", escaped(&document.title)), paragraph(&document.subtitle)];
    for section in &document.sections {
        paragraphs.push(format!("## {}", escaped(&section.title)));
        paragraphs.extend(section.blocks.iter().map(block));
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n") + "\n"
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("### {}", escaped(text)),
        Block::Text(text) => paragraph(text),
        Block::Advice(sentences) => {
            sentences.iter().map(|text| format!("> - {}", paragraph(text))).join("\n")
        }
        Block::Headlines(headlines) => headlines.iter().map(headline).join("\n"),
        Block::Table(content) => table(content),
        Block::Figures(figures) => figures.iter().map(figure).join("\n\n"),
    }
}

fn headline(Headline { label, value, note }: &Headline) -> String {
    let note = if note.is_empty() { String::new() } else { format!(" ({})", escaped(note)) };
    format!("- {}: **{}**{note}", paragraph(label), escaped(value))
}

fn table(table: &Table) -> String {
    let line = |cells: &[String], emphasis: &str| {
        let cells = cells.iter().map(|cell| format!("{emphasis}{}{emphasis}", escaped(cell))).join(" | ");
        format!("| {cells} |")
    };
    let alignment = |column| if column < table.text_columns { "---" } else { "--:" };
    let rule = format!("|{}|", (0..table.header.len()).map(alignment).join("|"));
    let emphasis = |index| if table.highlighted_row == Some(index) { "**" } else { "" };
    let rows = table.rows.iter().enumerate().map(|(index, row)| line(row, emphasis(index)));
    [line(&table.header, ""), rule].into_iter().chain(rows).join("\n")
}

fn figure(figure: &Figure) -> String {
    let title = escaped(&figure.title);
    let caption = format!("**{title}** {}", escaped(&figure.note));
    let mut text = format!("{}\n\n![{title}]({})", caption.trim_end(), figure.file.path);
    if let Drawing::Montage(montage) = &figure.drawing
        && montage.has_captions()
    {
        text += "\n\nFrom the top left:\n";
        for (index, cell) in montage.cells.iter().enumerate() {
            let parts = [&cell.caption, &cell.source].into_iter().filter(|part| !part.is_empty()).join(" · ");
            text += &format!("\n{}. {}", index + 1, paragraph(&parts));
        }
    }
    text
}

/// Text at the start of a line, where it could also open a list or a rule.
fn paragraph(text: &str) -> String {
    let mut text = escaped(text);
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if text.starts_with(['-', '+', '=']) {
        text.insert(0, '\\');
    } else if after_digits.starts_with(". ") || after_digits.starts_with(") ") {
        text.insert(text.len() - after_digits.len(), '\\');
    }
    text
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).trim().chars() {
        if r"\`*_[]<>|&#~$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_opens_no_list_or_code_block() {
        let written = ["- a", "12. b", "12.5%", "    c"].map(paragraph);
        assert_eq!(written, [r"\- a", r"12\. b", "12.5%", "c"]);
    }
}
