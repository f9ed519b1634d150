//! Frames into an MP4 file. They reach ffmpeg as PPM pictures in IVF, the simplest container that has a time for each.

use std::fs;
use std::io::Write;
use std::path::Path;

use ocellus_core::{At, PictureError, Result, Shape};

use crate::Frame;
use crate::ffmpeg::Ffmpeg;

pub struct VideoWriter {
    ffmpeg: Ffmpeg,
    /// The least time for the next frame, in milliseconds.
    next: u64,
}

impl VideoWriter {
    /// Replaces any file at `path`. All frames have this `shape`.
    pub fn create(path: &Path, shape: Shape) -> Result<Self> {
        path.parent().into_iter().try_for_each(|folder| fs::create_dir_all(folder).at(folder.display()))?;
        // Players need this pixel format, and it needs even sides.
        let words = "-y -f ivf -c:v ppm -i pipe:0 -vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -preset veryfast \
            -fps_mode passthrough -enc_time_base 1:1000 -f mp4";
        let mut writer = Self { ffmpeg: Ffmpeg::start(words, path, "", |_| ())?, next: 0 };
        let [width, height] = [shape.width, shape.height].map(|side| (side as u16).to_le_bytes());
        let (per_second, step, unknown_length) = (1000_u32.to_le_bytes(), 1_u32.to_le_bytes(), [0; 8]);
        writer.send(&[b"DKIF\0\0\x20\0PPM ", &width, &height, &per_second, &step, &unknown_length])?;
        Ok(writer)
    }

    pub fn add(&mut self, Frame { time, picture }: &Frame) -> Result<()> {
        let (header, pixels) =
            (format!("P6 {} {} 255\n", picture.shape.width, picture.shape.height), picture.rgb_bytes());
        let (length, time) = ((header.len() + pixels.len()) as u32, self.next.max(time.as_millis() as u64));
        self.next = time + 1;
        self.send(&[&length.to_le_bytes(), &time.to_le_bytes(), header.as_bytes(), &pixels])
    }

    /// Without this, the file cannot be played.
    pub fn finish(mut self) -> Result<()> {
        self.end()
    }

    fn send(&mut self, parts: &[&[u8]]) -> Result<()> {
        let Some(input) = &mut self.ffmpeg.child.stdin else { return self.end() };
        let sent = parts.iter().try_for_each(|part| input.write_all(part));
        sent.or_else(|error| self.end().and(Err(error).at("ffmpeg")))
    }

    fn end(&mut self) -> Result<()> {
        self.ffmpeg.complaint()?.map_or(Ok(()), |detail| Err(PictureError::UnwrittenVideo { detail }.into()))
    }
}
