//! Reads and writes the frames of video files, through the `ffmpeg` program. Frames are streamed, with their own times.

mod ffmpeg;
mod frame;
mod read;
mod write;

pub use frame::{DRAWING, Frame, is_video, video_of};
pub use read::{Frames, Pace};
pub use write::VideoWriter;
