//! How much detail of each photo is kept in memory.

use ocellus_core::Shape;

use super::geometry::Geometry;
use super::training_set::Photo;

/// What the training photos may take before they are coarsened. It is not the budget, on which no result depends.
const AMPLE_BYTES: f32 = (512 << 20) as f32;
/// A coarsened photo keeps its own objects this much finer than the smallest need be, for the verifier's sake.
const SPARE_DETAIL: f32 = 1.5;

/// For each photo, how many pixels are needed to one of its own.
///
/// That is as many as the smallest object sought would need. In a large collection, a training photo keeps only
/// its share of the memory, or what its own objects need: negatives look alike at any scale.
pub fn details(photos: &[Photo], geometries: &[Geometry]) -> Vec<f32> {
    let finest = geometries.iter().map(Geometry::finest_size).fold(0.0, f32::max);
    let for_smallest = geometries.iter().map(|it| it.finest_size() / it.min_size).fold(0.0, f32::max);
    let for_own = |photo: &Photo| {
        photo.boxes.iter().filter(|it| !it.ignored).map(|it| finest / it.rect.size()).fold(0.0, f32::max)
    };
    let whole = |photo: &Photo| if photo.is_crop { for_own(photo) } else { for_smallest };
    let total: f32 = photos.iter().map(|photo| bytes(photo.shape, whole(photo))).sum();
    let detail = |photo: &Photo| {
        if photo.held_out || total <= AMPLE_BYTES {
            return whole(photo);
        }
        // Half, since it is rounded up to an octave.
        let affordable = 0.5 * (AMPLE_BYTES / photos.len() as f32 / bytes(photo.shape, 1.0)).sqrt();
        affordable.max(SPARE_DETAIL * for_own(photo)).min(whole(photo))
    };
    photos.iter().map(detail).collect()
}

/// Of a scene with all its octaves.
fn bytes(shape: Shape, detail: f32) -> f32 {
    shape.values() as f32 * 4.0 / 3.0 * detail.log2().ceil().min(0.0).exp2().powi(2)
}

#[cfg(test)]
mod tests {
    use ocellus_core::{Annotation, ClassId, Rect};

    use super::*;
    use crate::frame::Frame;

    #[test]
    fn only_the_training_photos_of_a_large_collection_are_coarsened_and_never_below_their_objects() {
        let photo = |index: usize| {
            let side = [1000.0, 45.0, 1000.0][index % 3];
            let boxes = vec![Annotation {
                rect: Rect::around((500.0, 500.0), side, side),
                class: ClassId(0),
                ignored: false,
            }];
            Photo {
                digest: ocellus_core::Digest::of(&[]),
                shape: Shape::rgb(2000, 1500),
                boxes,
                held_out: index % 3 == 2,
                is_crop: false,
                group: 0,
            }
        };
        let geometry = Geometry { scanner: Frame::new(24, 3, 1.0, 1.0), verifier: None, min_size: 24.0 };
        let first_three = |count: usize| details(&Vec::from_fn(count, photo), &[geometry])[..3].to_vec();
        assert_eq!(first_three(30), [1.0; 3]);
        let many = first_three(3000);
        assert!(many[0] < 0.1 && (many[1] - 0.8).abs() < 1e-6 && many[2] == 1.0, "{many:?}");
    }
}
