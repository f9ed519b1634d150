//! The feature sets that compete. Each joins a few parts, which learn nothing, so that they
//! are computed once for the whole search.

use self::Part::{Colours, Contours, Layout, Strokes, Texture};
use itertools::Itertools;
use ocellus_core::Prepare;

use serde_json::{Value, json};

use super::budget::Budget;
use super::framing::Framing;
use crate::Effort;
use crate::recipe::{Recipe, edge_channels};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Layout,
    Strokes,
    Contours,
    Texture,
    Colours,
}

/// Adds the `[features]` tables, and gives the names of the sets to search. Of equal sets, the first wins.
pub fn feature_sets(
    recipe: &mut Recipe,
    framing: &Framing,
    budget: &Budget,
    effort: Effort,
) -> Vec<&'static str> {
    let sets = sets(framing, effort);
    sets.iter()
        .flat_map(|(_, parts)| parts)
        .unique()
        .for_each(|part| part.add_to(recipe, framing, budget.compression_samples.is_some()));
    for (name, parts) in &sets {
        let names = parts.iter().map(|part| part.name()).collect_vec();
        recipe.features(name, [json!({ "concat": names })], None);
    }
    sets.iter().map(|(name, _)| *name).collect()
}

/// Adds the tables of all parts, and gives the step that joins them.
pub fn all_parts(recipe: &mut Recipe, framing: &Framing) -> Value {
    let (_, parts) = sets(framing, Effort::Quick).remove(0);
    parts.iter().for_each(|part| part.add_to(recipe, framing, false));
    json!({ "concat": parts.iter().map(|part| part.name()).collect_vec() })
}

fn sets(framing: &Framing, effort: Effort) -> Vec<(&'static str, Vec<Part>)> {
    let (shape, surface) = match (framing.is_patch, framing.in_colour) {
        (true, false) => (vec![Layout, Strokes], vec![Strokes]),
        (true, true) => (vec![Layout, Strokes], vec![Strokes, Texture]),
        (false, false) => (vec![Layout, Contours], vec![Strokes, Contours, Texture]),
        (false, true) => (vec![Layout, Contours], vec![Strokes, Contours, Texture, Colours]),
    };
    let both = shape.iter().chain(&surface).copied().unique().collect_vec();

    let sets = [("both", both), ("surface", surface), ("shape", shape)];
    sets.into_iter().take(effort.pick([2, 3, 3])).unique_by(|(_, parts)| parts.clone()).collect()
}

impl Part {
    fn name(self) -> &'static str {
        match self {
            Layout => "layout",
            Strokes => "strokes",
            Contours => "contours",
            Texture => "texture",
            Colours => "colours",
        }
    }

    fn add_to(self, recipe: &mut Recipe, framing: &Framing, compresses: bool) {
        let (about, mut steps) = self.extraction(framing);
        steps.extend((compresses && self != Colours).then(|| json!({ "pca": 256 })));
        steps.push(if self == Colours { json!({ "balance": 0.5 }) } else { json!("balance") });
        // This frees the layout from the lighting; the strokes still see how bright a patch is.
        let equalizes = self == Layout && framing.is_patch && !framing.in_colour;
        let prepare = equalizes.then(|| [framing.prepare(), vec![Prepare::Equalize]].concat());
        recipe.features(self.name(), steps, prepare).bits = Some(8);
        recipe.comment(&["features", self.name()], about);
    }

    /// What the part sees, and its first steps.
    fn extraction(self, framing: &Framing) -> (&'static str, Vec<Value>) {
        // A photo has patches enough at every second place, and enough of them to trust faint patterns.
        let (stride, power) = if framing.is_patch { (1, 0.5) } else { (2, 0.25) };
        let gradients = |cell: usize, stride: usize| {
            let patches = json!({ "of": "gradients", "cell": cell, "side": 3, "stride": stride, "contrast_floor": 0.02 });
            vec![json!({ "covariance": { "patches": patches, "place": 0.3, "color": 0.5, "power": power } })]
        };
        let pixels = json!({ "side": if framing.in_colour { 4 } else { 5 }, "stride": stride, "contrast_floor": 0.05 });
        let rooted = |step| vec![step, json!("sqrt")];
        match self {
            Layout => ("Where the edges and the light lie.", rooted(edge_channels(framing.cell))),
            Strokes => ("Which small edges occur together, and roughly where.", gradients(2, stride)),
            Contours => ("The same for larger edges.", gradients(4, 1)),
            Texture => {
                ("The finest grain.", vec![json!({ "covariance": { "patches": pixels, "color": 0.5 } })])
            }
            Colours => ("How much there is of each colour.", rooted(json!("color_histogram"))),
        }
    }
}
