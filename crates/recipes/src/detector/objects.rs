//! What the recipes know of the objects that there are to learn from.

use ocellus_core::ClassId;
use ocellus_train::DetectionData;

/// Sizes are sides of squares with the same area, in pixels.
pub struct Object {
    pub class: ClassId,
    pub size: f32,
    pub picture_size: f32,
}

pub fn objects(data: &DetectionData) -> Vec<Object> {
    let pictures = data.boxes.iter().flat_map(|set| set.dataset.train.iter().zip(&set.pictures));
    let boxes = pictures.flat_map(|(sample, (_, facts))| {
        let picture_size = facts.fingerprint.shape.bounds().size();
        sample.boxes.iter().filter(|it| !it.ignored).map(move |it| Object {
            class: it.class,
            size: it.rect.size(),
            picture_size,
        })
    });
    let crops = data
        .crops
        .iter()
        .flat_map(|set| &set.pictures)
        .map(|(_, facts)| facts.fingerprint.shape.bounds().size());
    boxes.chain(crops.map(|size| Object { class: ClassId(0), size, picture_size: size })).collect()
}
