//! The report's colours.

use std::sync::LazyLock;

use ocellus_core::RED;
use plotters::prelude::*;

/// For amounts. The stops are samples of viridis, which stays ordered in print and for the colour-blind.
pub static SEQUENTIAL: Ramp =
    LazyLock::new(|| ramp(&[[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]]));
/// For values around zero, which is in the middle.
pub static SIGNED: Ramp = LazyLock::new(|| {
    ramp(&[[24, 79, 160], [120, 170, 220], [247, 247, 247], [240, 150, 115], [178, 24, 43]])
});
/// For amounts that are mostly nothing.
pub static TINTS: Ramp = LazyLock::new(|| ramp(&[[240, 245, 252], [120, 170, 220], [20, 70, 145]]));
pub static GREYS: Ramp = LazyLock::new(|| ramp(&[[0, 0, 0], [255, 255, 255]]));

/// A colour for each byte.
pub type Ramp = LazyLock<[[u8; 3]; 256]>;

fn ramp(stops: &[[u8; 3]]) -> [[u8; 3]; 256] {
    let map = DerivedColorMap::new(&stops.iter().copied().map(rgb).collect::<Vec<_>>());
    std::array::from_fn(|level| map.get_color(level as f32 / 255.0).rgb().into())
}

pub fn rgb([red, green, blue]: [u8; 3]) -> RGBColor {
    RGBColor(red, green, blue)
}

/// The colour of a series, by its role.
#[derive(Clone, Copy)]
pub enum Ink {
    /// One of several that have no order.
    Nth(usize),
    /// One of several that have an order, by its place in 0…1.
    Graded(f64),
    Winner,
    /// What the data is compared with, such as chance.
    Reference,
}

/// Neighbours differ in lightness as well as in hue.
const DISTINCT: [[u8; 3]; 10] = [
    [29, 99, 184],
    [238, 119, 51],
    [0, 153, 136],
    [204, 51, 17],
    [170, 68, 153],
    [51, 187, 238],
    [153, 153, 51],
    [238, 51, 119],
    [51, 34, 136],
    [120, 120, 120],
];

impl Ink {
    pub fn colour(self) -> RGBColor {
        match self {
            Self::Nth(index) if index < DISTINCT.len() => rgb(DISTINCT[index]),
            // Steps of the golden ratio keep any number of hues far apart.
            Self::Nth(index) => rgb(HSLColor((index as f64 * 0.618_034).fract(), 0.6, 0.5).rgb().into()),
            // The ramp's last yellow is too pale for a line.
            Self::Graded(place) => rgb(SEQUENTIAL[(place * 225.0) as usize]),
            Self::Winner => rgb(RED),
            Self::Reference => RGBColor(150, 160, 172),
        }
    }
}
