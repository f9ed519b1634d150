//! A document as one HTML file that needs no network and no scripts.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::document::{Block, Document, Figure, Table};
use crate::draw::{Drawing, File, Montage};
use crate::text::printable;

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub fn page(document: &Document) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (printable(&document.title)) " · Ocellus report" }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { (body(document)) }
        }
    };
    page.into_string()
}

fn body(document: &Document) -> Markup {
    html! {
        nav {
            p { "Ocellus report" }
            @for (index, section) in document.sections.iter().enumerate() {
                a href={ "#section-" (index) } { (printable(&section.title)) }
            }
        }
        main {
            header {
                h1 { (printable(&document.title)) }
                p { (printable(&document.subtitle)) }
            }
            @for (index, section) in document.sections.iter().enumerate() {
                section id={ "section-" (index) } {
                    h2 { (printable(&section.title)) }
                    @for each in &section.blocks { (block(each)) }
                }
            }
        }
    }
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Heading(text) => { h3 { (printable(text)) } }
            Block::Text(text) => { p { (printable(text)) } }
            Block::Advice(sentences) => {
                ul.advice { @for sentence in sentences { li { (printable(sentence)) } } }
            }
            Block::Headlines(headlines) => {
                dl.headlines {
                    @for headline in headlines {
                        div {
                            dt { (printable(&headline.label)) }
                            dd.value { (printable(&headline.value)) }
                            dd { (printable(&headline.note)) }
                        }
                    }
                }
            }
            Block::Table(content) => { div.table { (table(content)) } }
            Block::Figures(figures) => { div.figures { @for each in figures { (figure(each)) } } }
        }
    }
}

fn table(table: &Table) -> Markup {
    let numeric = |column| column >= table.text_columns;
    html! {
        table {
            thead { tr {
                @for (column, title) in table.header.iter().enumerate() {
                    th.number[numeric(column)] { (printable(title)) }
                }
            } }
            tbody {
                @for (index, row) in table.rows.iter().enumerate() {
                    tr.highlighted[table.highlighted_row == Some(index)] {
                        @for (column, cell) in row.iter().enumerate() {
                            td.number[numeric(column)] { (printable(cell)) }
                        }
                    }
                }
            }
        }
    }
}

fn figure(figure: &Figure) -> Markup {
    html! {
        figure.plot[matches!(figure.drawing, Drawing::Chart(_) | Drawing::HeatMap(_))] {
            figcaption { b { (printable(&figure.title)) } " " (printable(&figure.note)) }
            @match &figure.drawing {
                Drawing::Chart(_) | Drawing::HeatMap(_) => {
                    (PreEscaped(String::from_utf8_lossy(&figure.file.bytes)))
                }
                Drawing::Photo(_) => { img src=(data_url(&figure.file)) alt=(printable(&figure.title)); }
                Drawing::Montage(content) => { (montage(content, &figure.file)) }
            }
        }
    }
}

/// Each cell shows its own part of the one picture, so that cells wrap with the page and carry real text.
fn montage(montage: &Montage, file: &File) -> Markup {
    let (width, height) = montage.cell_size();
    html! {
        div.montage style={ "--sheet:url(" (data_url(file)) ");--width:" (width) "px;--height:" (height) "px" } {
            @for (index, cell) in montage.cells.iter().enumerate() {
                @let (x, y) = montage.corner(index);
                div title=(printable(&cell.source)) {
                    i role="img" style={ "background-position:-" (x) "px -" (y) "px" } {}
                    @if !cell.caption.is_empty() { span { (printable(&cell.caption)) } }
                }
            }
        }
    }
}

fn data_url(file: &File) -> PreEscaped<String> {
    PreEscaped(format!("data:{};base64,{}", file.media_type, BASE64_STANDARD.encode(&file.bytes)))
}
