//! What a fault finder says of one picture: its anomaly, a map of it, and the faults on that map.

use itertools::{Itertools, iproduct};
use ocellus_core::{Detection, Picture, Rect, Shape};

/// The labels of pictures, and that of a box.
pub const GOOD: &str = "good";
pub const ANOMALOUS: &str = "anomalous";
pub const FAULT: &str = "fault";

/// Faults are traced on a map that has so many points for each patch, across and down.
const TRACING: usize = 4;
/// A fault spills into the patches around it, so it ends where it has fallen to this share of its peak.
const EDGE: f32 = 0.6;
/// In a picture that is hardly anomalous, a fault still reaches down to this share of the peak.
const LEAST_REACH: f32 = 0.85;

#[derive(Clone, Debug, PartialEq)]
pub struct Inspection {
    pub shape: Shape,
    /// Grows with the fault, and 1 is the threshold.
    pub anomaly: f64,
    pub map: AnomalyMap,
}

/// The anomaly of each patch, from the top left. The patches cover the picture evenly.
#[derive(Clone, Debug, PartialEq)]
pub struct AnomalyMap {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

/// Touching points of a map, and their anomaly.
struct Region {
    points: Vec<usize>,
    anomaly: f32,
    edge: f32,
}

impl Inspection {
    pub fn is_anomalous(&self) -> bool {
        self.anomaly >= 1.0
    }

    pub fn label(&self) -> &'static str {
        if self.is_anomalous() { ANOMALOUS } else { GOOD }
    }

    /// The boxes of the most anomalous places, the worst first. A score is `anomaly / (1 + anomaly)`, so it reaches the usual
    /// threshold of 0.5 only in an anomalous picture.
    pub fn faults(&self) -> Vec<Detection> {
        let (map, regions) = self.regions();
        let (across, down) =
            (self.shape.width as f32 / map.width as f32, self.shape.height as f32 / map.height as f32);
        let found = |region: Region| {
            let inside = region.points.iter().filter(|&&at| map.values[at] >= region.edge);
            let span = |of: &dyn Fn(&usize) -> usize| inside.clone().map(of).minmax().into_option();
            let ((left, right), (top, bottom)) =
                span(&|at| at % map.width).zip(span(&|at| at / map.width))?;
            let [x, y, width, height] = [left, top, right + 1 - left, bottom + 1 - top].map(|it| it as f32);
            let (rect, score) =
                (Rect { x, y, width, height }.scaled(across, down), region.anomaly / (1.0 + region.anomaly));
            Some(Detection { label: FAULT.into(), rect, score })
        };
        regions.into_iter().filter_map(found).collect()
    }

    /// A colour copy of the picture, at any size, which glows where it is anomalous and has its faults outlined.
    pub fn drawn_on(&self, picture: &Picture) -> Picture {
        const GLOW: [[f32; 3]; 2] = [[255.0, 220.0, 0.0], [235.0, 30.0, 30.0]];
        let (Shape { width, height, .. }, (map, regions)) = (picture.shape, self.regions());
        // Above 1 inside a fault.
        let mut lead = AnomalyMap { values: map.values.iter().map(|value| value.min(0.99)).collect(), ..map };
        for region in regions.iter().filter(|region| region.anomaly >= 1.0) {
            region.points.iter().for_each(|&at| lead.values[at] = map.values[at] / region.edge);
        }
        let [heat, lead] = [&self.map, &lead].map(|map| map.resized(width, height).values);
        let (line, peak) = (width.max(height).div_ceil(300), (self.anomaly as f32).max(1.5));
        let is_outside = |x: usize, y: usize| x >= width || y >= height || lead[y * width + x] < 1.0;
        let mut bytes = picture.rgb_bytes().into_owned();
        for (((y, x), pixel), heat) in
            iproduct!(0..height, 0..width).zip(bytes.as_chunks_mut::<3>().0).zip(heat)
        {
            let around = [(x + line, y), (x.wrapping_sub(line), y), (x, y + line), (x, y.wrapping_sub(line))];
            let (hue, cover) = (((heat - 0.5) / (peak - 0.5)).clamp(0.0, 1.0), (heat - 0.6).clamp(0.0, 0.4));
            let glowing = |at: usize| {
                let (glow, own) = (GLOW[0][at] + hue * (GLOW[1][at] - GLOW[0][at]), f32::from(pixel[at]));
                (own + cover * (glow - own)) as u8
            };
            let is_edge = !is_outside(x, y) && around.into_iter().any(|(x, y)| is_outside(x, y));
            *pixel = if is_edge { ocellus_core::RED } else { [0, 1, 2].map(glowing) };
        }
        Picture::from_bytes(Shape::rgb(width, height), bytes)
    }

    /// The worst comes first, and has the picture's anomaly.
    fn regions(&self) -> (AnomalyMap, Vec<Region>) {
        let map = self.map.resized(TRACING * self.map.width, TRACING * self.map.height);
        let peak_of = |points: &[usize]| points.iter().map(|&at| map.values[at]).fold(0.0, f32::max);
        let peak = map.values.iter().copied().fold(1e-9, f32::max);
        let level = (LEAST_REACH * peak).min(1.0);
        let region = |points: Vec<usize>| {
            let own = peak_of(&points);
            Region { points, anomaly: own / peak * self.anomaly as f32, edge: level.max(EDGE * own) }
        };
        let regions = map.components(level).into_iter().map(region);
        let regions = regions.sorted_by(|a, b| b.anomaly.total_cmp(&a.anomaly)).collect();
        (map, regions)
    }
}

impl AnomalyMap {
    /// By bilinear interpolation.
    #[must_use]
    pub fn resized(&self, width: usize, height: usize) -> Self {
        let taps = |to: usize, from: usize| {
            let tap = move |at: usize| {
                let place = ((at as f32 + 0.5) * from as f32 / to as f32 - 0.5).clamp(0.0, (from - 1) as f32);
                (place as usize, (from - 1).min(place as usize + 1), place.fract())
            };
            (0..to).map(tap).collect_vec()
        };
        let between = |a: f32, b: f32, share: f32| a + share * (b - a);
        let value = |((top, bottom, down), (left, right, across)): (_, (usize, usize, f32))| {
            let line = |y: usize| {
                between(self.values[y * self.width + left], self.values[y * self.width + right], across)
            };
            between(line(top), line(bottom), down)
        };
        Self {
            width,
            height,
            values: iproduct!(taps(height, self.height), taps(width, self.width)).map(value).collect(),
        }
    }

    /// The greater of both at each of this map's points.
    pub(crate) fn max(mut self, other: &Self) -> Self {
        let other = other.resized(self.width, self.height).values;
        self.values.iter_mut().zip(other).for_each(|(own, other)| *own = own.max(other));
        self
    }

    /// The sets of touching points that reach `level`.
    fn components(&self, level: f32) -> Vec<Vec<usize>> {
        let mut is_open = self.values.iter().map(|&value| value >= level).collect_vec();
        let mut components = Vec::new();
        for start in 0..is_open.len() {
            let (mut points, mut waiting) = (Vec::new(), vec![(start % self.width, start / self.width)]);
            while let Some((x, y)) = waiting.pop() {
                if x < self.width && y < self.height && std::mem::take(&mut is_open[y * self.width + x]) {
                    points.push(y * self.width + x);
                    waiting.extend([(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))]);
                }
            }
            components.extend((!points.is_empty()).then_some(points));
        }
        components
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A picture of 100 x 50 with two odd patches.
    fn inspection(anomaly: f32) -> Inspection {
        let mut values = vec![0.1 * anomaly; 50];
        (values[12], values[39]) = (1.5 * anomaly, 1.2 * anomaly);
        Inspection {
            shape: Shape::gray(100, 50),
            anomaly: anomaly.into(),
            map: AnomalyMap { width: 10, height: 5, values },
        }
    }

    #[test]
    fn each_fault_gets_a_box_around_its_patch_and_only_an_anomalous_picture_a_sure_one() {
        let faults = inspection(3.0).faults();
        assert_eq!(faults.iter().map(|it| it.rect.center()).collect_vec(), [(25.0, 15.0), (95.0, 35.0)]);
        assert!(faults[0].score == 0.75 && faults[1].score > 0.5 && faults[0].rect.width == 10.0);
        let best = |anomaly| inspection(anomaly).faults()[0].score;
        assert!(best(0.99) < Detection::THRESHOLD && best(1.0) >= Detection::THRESHOLD);
    }

    #[test]
    fn only_a_fault_is_outlined_and_the_rest_of_the_picture_stays() {
        let grey = Picture::from_bytes(Shape::gray(100, 50), vec![90; 5000]);
        let pixels = |anomaly| inspection(anomaly).drawn_on(&grey).bytes().as_chunks::<3>().0.to_vec();
        assert!(pixels(3.0).contains(&ocellus_core::RED) && !pixels(0.9).contains(&ocellus_core::RED));
        assert!(pixels(3.0)[50] == [90; 3] && pixels(3.0)[1525] != [90; 3]);
    }
}
