//! LabelMe's JSON.

use itertools::Itertools;
use serde_json::json;

use super::labelled::{Labelled, Object, rounded};

/// The release of LabelMe whose files these are like.
const VERSION: &str = "5.5.0";

pub fn file(picture: &Labelled) -> String {
    let shape = |Object { label, rect, score, .. }: &Object| {
        let points =
            [[rect.x, rect.y], [rect.x + rect.width, rect.y + rect.height]].map(|it| it.map(rounded));
        let description = score.map_or_default(|score| format!("score {score:.2}"));
        json!({
            "label": &**label, "points": points, "group_id": null, "description": description,
            "shape_type": "rectangle", "flags": {},
        })
    };
    let file = json!({
        "version": VERSION, "flags": {}, "shapes": picture.objects.iter().map(shape).collect_vec(),
        "imagePath": picture.path, "imageData": null,
        "imageHeight": picture.shape.height, "imageWidth": picture.shape.width,
    });
    format!("{file:#}\n")
}
