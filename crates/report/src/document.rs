//! A report before it has a format. Every string is plain text, which the writers escape.

use crate::draw::{Drawing, File};

pub struct Document {
    pub title: String,
    pub subtitle: String,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Heading(String),
    Text(String),
    /// Sentences that a reader must not miss.
    Advice(Vec<String>),
    Headlines(Vec<Headline>),
    Table(Table),
    /// Side by side, as far as they fit.
    Figures(Vec<Figure>),
}

/// A figure in large type.
pub struct Headline {
    pub label: String,
    pub value: String,
    pub note: String,
}

#[derive(Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many columns, from the left, hold words. The others hold numbers.
    pub text_columns: usize,
    pub highlighted_row: Option<usize>,
}

pub struct Figure {
    /// Names the figure in the text and, with its section, its file.
    pub title: String,
    /// How to read it; may be empty.
    pub note: String,
    pub drawing: Drawing,
    /// Empty until the figure is drawn.
    pub file: File,
}

impl Document {
    /// Every figure, with the title of its section.
    pub fn figures_mut(&mut self) -> impl Iterator<Item = (&str, &mut Figure)> {
        self.sections.iter_mut().flat_map(|Section { title, blocks }| {
            let figures = blocks.iter_mut().flat_map(|block| match block {
                Block::Figures(figures) => figures.as_mut_slice(),
                _ => &mut [],
            });
            figures.map(|figure| (title.as_str(), figure))
        })
    }
}

impl Section {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    /// Adds the blocks that have something to show.
    #[must_use]
    pub fn with(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.blocks.extend(blocks.into_iter().filter(|block| !block.is_empty()));
        self
    }

    /// The same under a heading, which is left out if no block has anything to show.
    #[must_use]
    pub fn with_part(self, heading: &str, blocks: impl IntoIterator<Item = Block>) -> Self {
        let mut blocks = blocks.into_iter().filter(|block| !block.is_empty()).peekable();
        let heading = blocks.peek().map(|_| Block::Heading(heading.to_owned()));
        self.with(heading).with(blocks)
    }
}

impl Block {
    pub fn figures(figures: impl IntoIterator<Item = Figure>) -> Self {
        Self::Figures(figures.into_iter().filter(|figure| !figure.drawing.is_empty()).collect())
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Heading(text) | Self::Text(text) => text.is_empty(),
            Self::Advice(sentences) => sentences.is_empty(),
            Self::Headlines(headlines) => headlines.is_empty(),
            Self::Table(table) => table.rows.is_empty(),
            Self::Figures(figures) => figures.is_empty(),
        }
    }
}

impl Table {
    pub fn of<T>(items: impl IntoIterator<Item = T>) -> Columns<T> {
        let items: Vec<T> = items.into_iter().collect();
        Columns { table: Self { rows: vec![Vec::new(); items.len()], ..Self::default() }, items }
    }
}

/// Builds a table with a row per item, a column at a time. A column in which no item has a value is left out.
pub struct Columns<T> {
    items: Vec<T>,
    table: Table,
}

impl<T> Columns<T> {
    #[must_use]
    pub fn text<C: Into<Option<String>>>(self, title: &str, cell: impl Fn(&T) -> C) -> Self {
        let mut columns = self.number(title, cell);
        columns.table.text_columns = columns.table.header.len();
        columns
    }

    #[must_use]
    pub fn number<C: Into<Option<String>>>(mut self, title: &str, cell: impl Fn(&T) -> C) -> Self {
        let cells: Vec<_> = self.items.iter().map(|item| cell(item).into()).collect();
        if cells.iter().any(Option::is_some) {
            self.table.header.push(title.to_owned());
            for (row, cell) in self.table.rows.iter_mut().zip(cells) {
                row.push(cell.unwrap_or_else(|| "–".to_owned()));
            }
        }
        self
    }

    #[must_use]
    pub fn highlight(mut self, wanted: impl Fn(&T) -> bool) -> Self {
        self.table.highlighted_row = self.items.iter().position(wanted);
        self
    }

    pub fn table(self) -> Table {
        self.table
    }

    pub fn block(self) -> Block {
        Block::Table(self.table)
    }
}

impl Figure {
    pub fn new(title: impl Into<String>, drawing: impl Into<Drawing>) -> Self {
        Self { title: title.into(), note: String::new(), drawing: drawing.into(), file: File::default() }
    }

    #[must_use]
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}
