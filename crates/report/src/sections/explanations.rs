//! What families and extractors say of themselves.

use itertools::Itertools;
use ocellus_core::{Explanation, Figures, Picture, Plane, Shape, Tile};

use crate::document::{Block, Figure, Section};
use crate::draw::{Axis, Cell, Chart, GREYS, Ink, Mark, Montage, Ramp, SEQUENTIAL, SIGNED, Series};
use crate::text::{capitalised, count};

const SIGNS: &str = "Red is positive and blue negative.";
const MOST_MAPS: usize = 100;

pub fn features_section(figures: &Figures) -> Section {
    figures.features.iter().fold(Section::new("Features"), |section, (name, explanations)| {
        section.with_part(name, [Block::figures(draw(explanations, &[], &[]))])
    })
}

/// `classes` names the maps where there is one per class.
pub fn draw(explanations: &[Explanation], planes: &[Plane], classes: &[&String]) -> Vec<Figure> {
    let figure = |explanation: &Explanation| match explanation {
        Explanation::Tiles { title, tiles } => Some(tile_figure(title, tiles)),
        Explanation::FeatureMaps { title, maps } => Some(map_figure(title, maps, planes, classes)),
        // Curves share a plot; rows and facts arrive as galleries and results.
        Explanation::Descent { .. } | Explanation::Rows { .. } | Explanation::Fact { .. } => None,
    };
    explanations.iter().filter_map(figure).collect()
}

/// One plot per quantity, with a curve for each model that drives it down.
pub fn descents(figures: &Figures) -> Vec<Figure> {
    let curves = figures.models.iter().flat_map(|(model, figures)| {
        figures.explanations.iter().filter_map(move |explanation| match explanation {
            Explanation::Descent { title, values } => Some((title, model, values)),
            _ => None,
        })
    });
    let plot = |title: &String| {
        let own = curves.clone().filter(|curve| curve.0 == title).enumerate();
        let series = own.map(|(index, (_, model, values))| {
            Series::new(Mark::Line, Ink::Nth(index), (0..).map(f64::from).zip(values.iter().copied()))
                .named(model)
        });
        // The widest swings go underneath, where they hide no smooth curve.
        let series = series.sorted_by(|a, b| travel(b).total_cmp(&travel(a))).collect_vec();
        let x = Axis::around("step", Series::xs(&series)).whole();
        let y = Axis::fitting(&title.to_lowercase(), Series::ys(&series));
        Figure::new(capitalised(title), Chart::new(x, y, series).wide(340))
            .note("A sound fit falls smoothly and levels off.")
    };
    curves.clone().map(|curve| curve.0).unique().map(plot).collect()
}

fn travel(series: &Series) -> f64 {
    series.points.iter().tuple_windows().map(|(a, b)| (b.1 - a.1).abs()).sum()
}

fn tile_figure(title: &str, tiles: &[Tile]) -> Figure {
    let cell = |tile: &Tile| {
        let picture = Scale::of(&tile.values).picture(tile.shape, &tile.values, &GREYS);
        Cell { picture, caption: tile.caption.clone(), source: String::new() }
    };
    let side = if tiles.len() > 16 { 48 } else { 114 };
    let signed = tiles.iter().any(|tile| tile.shape.channels == 1 && tile.values.iter().any(|&it| it < 0.0));
    Figure::new(capitalised(title), Montage::exact(tiles.iter().map(cell), side)).note(if signed {
        SIGNS
    } else {
        ""
    })
}

fn map_figure(title: &str, maps: &[Vec<f32>], planes: &[Plane], classes: &[&String]) -> Figure {
    let class = |index: usize| classes.get(index).filter(|_| maps.len() > 1).map_or("", |name| name.as_str());
    let features: usize = planes.iter().map(|plane| plane.shape.values()).sum();
    if features == 0 || maps.iter().any(|map| map.len() != features) {
        return profile(title, maps, class);
    }
    let shown = (MOST_MAPS / planes.len()).clamp(1, maps.len().max(1));
    let cells = maps.iter().take(shown).enumerate().flat_map(|(index, map)| cells(map, planes, class(index)));
    let side = match shown * planes.len() {
        1 | 2 => 256,
        3..=6 => 150,
        _ => 96,
    };
    let mut note = maps.first().map(|map| key(map, planes)).unwrap_or_default();
    if shown < maps.len() {
        note += &format!(" The first {shown} of {} classes.", count(maps.len()));
    }
    Figure::new(capitalised(title), Montage::exact(cells, side)).note(note)
}

/// A picture per plane, all on one scale.
fn cells(map: &[f32], planes: &[Plane], class: &str) -> Vec<Cell> {
    let mut rest = map;
    let tiles = planes.iter().map(|plane| {
        let name = if planes.len() > 1 { plane.name.as_str() } else { "" };
        let caption = [class, name].into_iter().filter(|part| !part.is_empty()).join(": ");
        viewable(caption, plane.shape, rest.split_off(..plane.shape.values()).unwrap_or_default())
    });
    let tiles = tiles.collect_vec();
    let scale = Scale::of(tiles.iter().flat_map(|tile| &tile.values));
    let cell = |Tile { caption, shape, values }| Cell {
        picture: scale.picture(shape, &values, &SEQUENTIAL),
        caption,
        source: String::new(),
    };
    tiles.into_iter().map(cell).collect()
}

/// Channels that are neither grey nor colour are summed.
fn viewable(caption: String, shape: Shape, values: &[f32]) -> Tile {
    if matches!(shape.channels, 0 | 1 | 3) {
        return Tile { caption, shape, values: values.to_vec() };
    }
    let values = values.chunks_exact(shape.channels).map(|channels| channels.iter().sum()).collect();
    Tile { caption, shape: Shape::gray(shape.width, shape.height), values }
}

fn key(map: &[f32], planes: &[Plane]) -> String {
    let signed = map.iter().any(|&value| value < 0.0);
    let key = match (planes.iter().all(|plane| plane.shape.channels == 3), signed) {
        (true, true) => "In each colour, lighter than grey is positive and darker is negative.",
        (true, false) => "In each colour, lighter is more.",
        (false, true) => SIGNS,
        (false, false) => "From none in purple to most in yellow.",
    };
    let summed = planes.iter().any(|plane| !matches!(plane.shape.channels, 1 | 3));
    format!("{key}{}", if summed { " A cell's channels are summed." } else { "" })
}

/// Values by position, for features that do not read as a picture.
fn profile<'a>(title: &str, maps: &[Vec<f32>], class: impl Fn(usize) -> &'a str) -> Figure {
    let series = maps.iter().take(10).enumerate().map(|(index, map)| {
        let points = (0..).map(f64::from).zip(map.iter().copied().map(f64::from));
        Series::new(Mark::Line, Ink::Nth(index), points).named(class(index))
    });
    let series = series.collect_vec();
    let note = if series.len() < maps.len() {
        format!("The first {} classes.", series.len())
    } else {
        String::new()
    };
    let (x, y) =
        (Axis::around("feature", Series::xs(&series)).whole(), Axis::around("", Series::ys(&series)));
    Figure::new(capitalised(title), Chart::new(x, y, series).wide(220)).note(note)
}

/// How values become levels of a byte.
struct Scale {
    /// Whether zero is in the middle, not at the bottom.
    signed: bool,
    reach: f32,
}

impl Scale {
    /// The top hundredth of the sizes saturates, so that a few outliers do not wash out the rest.
    fn of<'a>(values: impl IntoIterator<Item = &'a f32>) -> Self {
        let mut values = values.into_iter().copied().filter(|value| value.is_normal()).collect_vec();
        let signed = values.iter().any(|&value| value < 0.0);
        if values.is_empty() {
            return Self { signed, reach: 1.0 };
        }
        let outliers = values.len() / 100;
        let reach = values.select_nth_unstable_by(outliers, |a, b| b.abs().total_cmp(&a.abs())).1.abs();
        Self { signed, reach }
    }

    /// `ramp` colours one channel of values that have no sign.
    fn picture(&self, shape: Shape, values: &[f32], ramp: &Ramp) -> Picture {
        let (zero, range) = if self.signed { (128.0, 127.0) } else { (0.5, 255.0) };
        let levels = values.iter().map(|value| (zero + range * value / self.reach) as u8);
        let ramp = if self.signed { &SIGNED } else { ramp };
        let bytes = match shape.channels {
            1 => levels.flat_map(|level| ramp[usize::from(level)]).collect(),
            _ => levels.collect(),
        };
        Picture::from_bytes(Shape::rgb(shape.width, shape.height), bytes)
    }
}
