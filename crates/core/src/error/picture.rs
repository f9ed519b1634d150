//! The errors of single pictures.

use serde::{Deserialize, Serialize};

use super::wording::cases;
use crate::Shape;

cases! {
    /// A picture that cannot be decoded, or does not suit the model.
    #[derive(Serialize, Deserialize)]
    PictureError;
    Empty => "the file is empty";
    NotAPicture => "the content is not a JPEG, PNG, WebP, GIF, BMP, TIFF or PNM picture";
    Unsupported { format: String } => "{format} pictures are not supported", "convert them to JPEG or PNG";
    NeedsLibheif { format: String } => "this build does not read {format} pictures",
        "convert them to JPEG, or install libheif and build Ocellus with `--features heic`";
    Damaged { format: String, detail: String } => "the {format} is cut short, damaged or of a rare kind ({detail})";
    Pages { pages: usize } => "the TIFF has {pages} pages, and a picture is one",
        "save each page as a file of its own, or the pages as the channels of one colour picture";
    UnknownRange { low: f64, high: f64 } =>
        "the picture's values run from {low} to {high}, and those of the training pictures had no such range",
        "save it with eight bits as the training pictures were, or train on pictures like it";
    NoPixels => "the picture has no pixels";
    TooLarge { width: usize, height: usize, millions: usize } =>
        "the picture has {width} x {height} pixels, and the limit is {millions} million", "scale it down, or cut it into tiles";
    WrongShape { found: Shape, wanted: Shape } => "the picture is {found}, and the model takes {wanted}",
        { format!("give it pictures of that kind, or train it with {{ resize = [{}, {}] }} and \"gray\" or \"rgb\" in `prepare`",
            wanted.width, wanted.height) };
    SmallerThanWindow { found: Shape, width: usize, height: usize } =>
        "the picture is {found}, smaller than the {width} x {height} window", "scan a larger picture";
    TooSmallForStep { found: Shape, key: String, side: usize } => "the pictures are {found}, and this `{key}` needs {side} x {side} or more",
        "change `{key}`, or enlarge the pictures with `resize` in `prepare`";
    NeedsFfmpeg => "videos need the program ffmpeg, 5.1 or later, which is not on the PATH",
        "install it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`";
    NotAVideo { detail: String } => "no frame of the video can be read ({detail})", "check that it plays, or export it again as MP4";
    DamagedVideo { frames: usize, detail: String } => "the video is cut short or damaged ({detail}), and gave {frames} frames";
    UnwrittenVideo { detail: String } => "the video cannot be written ({detail})";
    PackedVideo => "a video in an archive cannot be read", "unpack the archive";
}
