//! The files of a document's figures.

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_core::{At, Result};
use rayon::prelude::*;

use crate::document::Document;
use crate::draw::File;

/// Gives every figure its file, under a name that is safe on any file system.
pub fn draw_figures(document: &mut Document) -> Result<()> {
    let mut taken = HashSet::new();
    let named = document.figures_mut().map(|(section, figure)| {
        let stem = slug(&format!("{section} {}", figure.title));
        let mut name = stem.clone();
        for copy in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}-{copy}");
        }
        (name, figure)
    });
    named.collect_vec().into_par_iter().with_max_len(1).try_for_each(|(name, figure)| {
        let (format, bytes) = figure.drawing.encode().at(format!("the figure `{}`", figure.title))?;
        let path = format!("figures/{name}.{}", format.extension);
        figure.file = File { path, media_type: format.media_type, bytes };
        Ok(())
    })
}

fn slug(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.format("-").to_string().to_ascii_lowercase().chars().take(80).collect()
}
