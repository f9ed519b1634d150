//! The feature sets that compete. Each joins a few parts, and all parts but one learn nothing, so that they
//! are computed once for the whole search.

use itertools::Itertools;

use self::Part::{Colours, Contours, Layout, Learned, Strokes, Texture};
use super::budget::Budget;
use super::framing::Framing;
use crate::Effort;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Layout,
    Strokes,
    Contours,
    Texture,
    Colours,
    Learned,
}

/// The `[features]` tables, and the names of the sets to search. Of equal sets, the first wins.
pub fn tables(framing: &Framing, budget: &Budget, effort: Effort) -> (String, Vec<&'static str>) {
    let sets = sets(framing, effort);
    let parts = sets.iter().flat_map(|(_, parts)| parts).unique().map(|part| part.table(framing, budget));
    let joined = sets.iter().map(|(name, parts)| {
        let names = parts.iter().map(|part| part.name()).collect_vec();
        format!("[features.{name}]\nsteps = [{{ concat = {names:?} }}]\n\n")
    });
    (parts.chain(joined).collect(), sets.iter().map(|(name, _)| *name).collect())
}

fn sets(framing: &Framing, effort: Effort) -> Vec<(&'static str, Vec<Part>)> {
    let (shape, surface) = match (framing.is_patch, framing.in_colour) {
        (true, false) => (vec![Layout, Strokes], vec![Strokes]),
        (true, true) => (vec![Layout, Strokes], vec![Strokes, Texture]),
        (false, false) => (vec![Layout, Contours], vec![Strokes, Contours, Texture]),
        (false, true) => (vec![Layout, Contours], vec![Strokes, Contours, Texture, Colours]),
    };
    let both = shape.iter().chain(&surface).copied().unique().collect_vec();
    let learned = [&both[..], &[Learned]].concat();
    let sets = [("both", both), ("surface", surface), ("shape", shape), ("with_learned", learned)];
    sets.into_iter().take(effort.pick([2, 3, 4])).unique_by(|(_, parts)| parts.clone()).collect()
}

impl Part {
    fn name(self) -> &'static str {
        match self {
            Layout => "layout",
            Strokes => "strokes",
            Contours => "contours",
            Texture => "texture",
            Colours => "colours",
            Learned => "learned",
        }
    }

    fn table(self, framing: &Framing, budget: &Budget) -> String {
        let (about, extraction) = self.extraction(framing);
        // This frees the layout from the lighting; the strokes still see how bright a patch is.
        let equalizes = self == Layout && framing.is_patch && !framing.in_colour;
        let prepare = if equalizes { framing.prepare(&["equalize"]) } else { String::new() };
        let compression =
            if budget.compression_samples.is_some() && self != Colours { "  { pca = 256 },\n" } else { "" };
        let balance = if self == Colours { "{ balance = 0.5 }" } else { "\"balance\"" };
        format!(
            "# {about}\n[features.{}]\n{prepare}steps = [\n  {extraction},\n{compression}  {balance},\n]\n\n",
            self.name()
        )
    }

    /// What the part sees, and its first steps.
    fn extraction(self, framing: &Framing) -> (&'static str, String) {
        // A photo has patches enough at every second place, and enough of them to trust faint patterns.
        let (stride, power) = if framing.is_patch { (1, 0.5) } else { (2, 0.25) };
        let gradients = |cell: usize, stride: usize| {
            let patches = format!(
                "of = \"gradients\", cell = {cell}, side = 3, stride = {stride}, contrast_floor = 0.02"
            );
            format!(
                "{{ covariance = {{ patches = {{ {patches} }}, place = 0.3, color = 0.5, power = {power} }} }}"
            )
        };
        let side = if framing.in_colour { 4 } else { 5 };
        let pixels = format!("patches = {{ side = {side}, stride = {stride}, contrast_floor = 0.05 }}");
        match self {
            Layout => {
                let cells =
                    format!("shrink = {}, soft_cells = true, orientations = 12, signed = true", framing.cell);
                let filters = "blur_pixels = false, blur_cells = false, contrast_floor = 0.02";
                (
                    "Where the edges and the light lie.",
                    format!("{{ channels = {{ {cells}, {filters} }} }},\n  \"sqrt\""),
                )
            }
            Strokes => ("Which small edges occur together, and roughly where.", gradients(2, stride)),
            Contours => ("The same for larger edges.", gradients(4, 1)),
            Texture => ("The finest grain.", format!("{{ covariance = {{ {pixels}, color = 0.5 }} }}")),
            Colours => ("How much there is of each colour.", "\"color_histogram\",\n  \"sqrt\"".to_owned()),
            Learned => (
                "Patterns that are learned from these pictures.",
                format!("{{ dictionary = {{ {pixels}, atoms = 96 }} }},\n  \"sqrt\""),
            ),
        }
    }
}
