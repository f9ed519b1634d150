//! A frame, and the names of videos and frames.

use std::time::Duration;

use ocellus_core::Picture;

const EXTENSIONS: [&str; 16] = [
    "3gp", "asf", "avi", "flv", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "mxf", "ogv",
    "webm", "wmv",
];
/// As in the address of a place in a video on the web.
const TIME: &str = "#t=";
/// Ends the name of a copy with boxes drawn on it, which is no data.
pub const DRAWING: &str = ".boxes.mp4";

pub struct Frame {
    /// From the start of the video, in whole milliseconds.
    pub time: Duration,
    /// In colour, and upright as a player shows it.
    pub picture: Picture,
}

impl Frame {
    /// Such as `clip.mp4#t=1.24`.
    pub fn name(&self, video: &str) -> String {
        format!("{video}{TIME}{}", self.time.as_millis() as f64 / 1000.0)
    }
}

pub fn is_video(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, end)| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(end)))
}

/// The video that a frame of this name is from.
pub fn video_of(name: &str) -> Option<&str> {
    name.rsplit_once(TIME).map(|(video, _)| video).filter(|video| is_video(video))
}
