//! The steps that turn any picture into one that features can be taken from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One step of preparation.
// Model files hold these by position: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Prepare {
    /// One channel, with Rec. 601 weights.
    Gray,
    /// Three channels.
    Rgb,
    /// The largest square in the middle.
    CenterCrop,
    /// To this width and height, with a bicubic filter.
    Resize([u32; 2]),
    /// A pixel becomes the share of the picture's pixels that are not brighter than it.
    Equalize,
    /// The middle of the picture: this share of its width and of its height.
    Trim(f64),
    /// The values that become black and white in a file of more than eight bits. By default they are chosen from the
    /// training pictures.
    Range([f64; 2]),
}
