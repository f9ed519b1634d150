//! What all plots share: the SVG frame, the type and the axes.

use ocellus_core::{Error, Result};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Axis;

/// Plotters rounds to whole units, which would make curves jagged if a unit were a pixel.
pub const UNITS_PER_PIXEL: i32 = 4;
/// In pixels: two of these fit side by side on the page.
pub const HALF_WIDTH: i32 = 480;
pub const FULL_WIDTH: i32 = 984;
pub const TEXT: RGBColor = RGBColor(70, 82, 96);
const GRID: RGBColor = RGBColor(230, 234, 239);

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;
pub type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

pub const fn px(pixels: i32) -> i32 {
    pixels * UNITS_PER_PIXEL
}

pub fn svg(width: i32, height: i32, draw: impl FnOnce(&Area) -> Drawn) -> Result<String> {
    let (inner_width, inner_height) = (px(width), px(height));
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {inner_width} {inner_height}">"#
    );
    {
        let backend = SVGBackend::with_string(&mut svg, (inner_width as u32, inner_height as u32));
        let area = backend.into_drawing_area();
        area.fill(&WHITE).and_then(|()| draw(&area)).and_then(|()| area.present()).map_err(Error::new)?;
    }
    Ok(svg + "</svg>\n")
}

/// Draws the axes, with grid lines or without, and gives the space between them.
pub fn plot<'a, 'b>(area: &'a Area<'b>, x: &Axis, y: &Axis, grid: bool) -> Drawn<Plot<'a, 'b>> {
    let title_room = |axis: &Axis| if axis.title.is_empty() { 0 } else { 20 };
    let mut plot = ChartBuilder::on(area)
        .margin_top(px(8))
        .margin_right(px(14))
        .x_label_area_size(px(22 + title_room(x)))
        .y_label_area_size(px(10 + title_room(y) + widest(y.labels())))
        .build_cartesian_2d(x.clone(), y.clone())?;
    let mut mesh = plot.configure_mesh();
    if !grid {
        mesh.disable_mesh();
    }
    mesh.bold_line_style(GRID.stroke_width(px(1) as u32))
        .axis_style(GRID.stroke_width(px(1) as u32))
        .set_all_tick_mark_size(px(3))
        .label_style(font(&TEXT))
        .x_desc(&x.title)
        .y_desc(&y.title)
        .draw()?;
    Ok(plot)
}

pub fn font(colour: &RGBColor) -> TextStyle<'static> {
    // Plotters divides sizes by 1.24, so this is type of 12 pixels.
    ("sans-serif", px(15)).into_font().color(colour)
}

pub fn anchored(colour: &RGBColor, side: HPos) -> TextStyle<'static> {
    font(colour).pos(Pos::new(side, VPos::Center))
}

/// An estimate in pixels, since the viewer chooses the font. Scripts from CJK on are twice as wide.
pub fn widest<'a>(labels: impl Iterator<Item = &'a str>) -> i32 {
    let width = |label: &str| label.chars().map(|c| if c < '\u{2e80}' { 7 } else { 13 }).sum();
    labels.map(width).max().unwrap_or(0)
}
