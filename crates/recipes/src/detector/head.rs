//! The size, the views and the steps of a head on a pretrained network. Work is counted in patches, never in seconds.

use itertools::Itertools;
use ocellus_detect::HeadSettings;

use super::objects::Object;
use crate::options::Effort;

/// A few more pictures seldom lead to another of these, and so to other maps. From 672 on, pictures are tiled.
const SIZES: [u32; 13] = [224, 336, 392, 448, 504, 560, 672, 840, 1064, 1344, 1680, 2128, 2688];
const LEAST_SIZE: f32 = 336.0;
const LARGEST_WHOLE: f32 = 560.0;
/// In pixels: small objects should be two patches wide, or else one and a half if that takes tiles.
const GOOD_OBJECT: f32 = 28.0;
const LEAST_OBJECT: f32 = 20.0;

/// With fewer pictures, each is worth more views. With more, the steps grow only with the root of their number.
const FEW_PICTURES: usize = 60;
const MANY_PICTURES: usize = 1000;

/// The network and the head each get about half of the time, which is much the same for each picture up to tiles.
pub fn head(objects: &[Object], pictures: usize, effort: Effort) -> HeadSettings {
    let size = size(objects, effort);
    let (views, steps_each) = match size {
        ..=336 => (6, 7.0),
        392 => (4, 6.5),
        448 => (3, 6.0),
        _ => (2, 4.6 * (size as f32 / LARGEST_WHOLE).clamp(1.0, 3.0)),
    };
    let views: usize = match pictures / MANY_PICTURES {
        _ if pictures < FEW_PICTURES => 2 * views,
        0..3 => views,
        _ => views / 2,
    };
    let counted = (pictures as f32).min(((pictures * MANY_PICTURES) as f32).sqrt());
    let steps = (steps_each * counted).max(500.0) * effort.pick([0.3, 1.0, 2.5]);
    let views = effort.pick([views.div_ceil(2), views, 2 * views]);
    HeadSettings { size, views, steps: (steps / 10.0).round() as usize * 10, ..HeadSettings::default() }
}

fn size(objects: &[Object], effort: Effort) -> u32 {
    const LEAST_OF_LABEL: usize = 10;
    let share = |it: &Object| it.size / it.picture_size;
    // The smallest fifth of all objects, or the usual ones of the smallest label.
    let labels = objects
        .iter()
        .into_group_map_by(|it| it.class)
        .into_values()
        .filter(|all| all.len() >= LEAST_OF_LABEL);
    let of_labels = labels.map(|all| 0.9 * quantile(all.into_iter().map(share), 0.5));
    let small = of_labels.fold(quantile(objects.iter().map(share), 0.2), f32::min);
    let wanted = (GOOD_OBJECT / small).clamp(LEAST_SIZE, LARGEST_WHOLE).max(LEAST_OBJECT / small)
        * effort.pick([0.75, 1.0, 1.15]);
    // Enlarging adds no detail, but more patches to an object, which helps up to a point.
    let wanted = wanted.min(3.0 * quantile(objects.iter().map(|it| it.picture_size), 0.5));
    let distance = |size: &u32| (*size as f32 / wanted).ln().abs();
    SIZES.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("there are sizes")
}

fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let sorted = values.sorted_by(f32::total_cmp).collect_vec();
    sorted[(sorted.len() as f32 * share) as usize]
}

#[cfg(test)]
mod tests {
    use ocellus_core::ClassId;

    use super::*;

    /// For each label, how many objects it has and their size.
    fn chosen(labels: &[(usize, f32)], picture_size: f32, pictures: usize) -> (u32, usize, usize) {
        let of_label = |(&(count, size), class): (&(usize, f32), u32)| {
            (0..count).map(move |_| Object { class: ClassId(class), size, picture_size })
        };
        let settings =
            head(&labels.iter().zip(0..).flat_map(of_label).collect_vec(), pictures, Effort::Normal);
        (settings.size, settings.views, settings.steps)
    }

    #[test]
    fn smaller_objects_get_a_larger_size_and_then_tiles() {
        assert_eq!(
            [500.0, 60.0, 40.0, 15.0, 1.0].map(|size| chosen(&[(50, size)], 1000.0, 100).0),
            [336, 504, 560, 1344, 2688]
        );
        assert_eq!(chosen(&[(500, 300.0), (20, 70.0), (2, 5.0)], 1000.0, 100).0, 448);
        assert_eq!(chosen(&[(50, 4.0)], 64.0, 100).0, 224);
    }

    #[test]
    fn the_work_for_each_picture_falls_as_there_are_more() {
        let work = [20, 200, 10_000].map(|pictures| chosen(&[(50, 50.0)], 1000.0, pictures));
        assert_eq!(work, [(560, 4, 500), (560, 2, 920), (560, 1, 14_550)]);
    }
}
