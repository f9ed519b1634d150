//! Going through a video, some frames at a time, and writing its drawn copy.

use std::path::{Path, PathBuf};

use clap::Args;
use ocellus::Result;
use ocellus::core::{At, Picture};
use ocellus::video::{Frame, Frames, Pace, VideoWriter};

use super::print;

#[derive(Args, Clone, Copy, Default)]
pub struct Playback {
    /// Take the videos in folders too; one that is named as a PATH is always taken
    #[arg(long)]
    pub videos: bool,
    /// Take only each Nth frame of a video
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    every: Option<u32>,
}

/// The drawn copy of a video, if one is wanted.
pub struct Film {
    target: Option<PathBuf>,
    writer: Option<VideoWriter>,
}

impl Playback {
    /// Hands `work` all frames that can be read, with their names, before it reports any damage.
    pub fn play(
        self,
        video: &Path,
        target: Option<PathBuf>,
        mut work: impl FnMut(&[Frame], Vec<String>, &mut Film) -> Result<()>,
    ) -> Result<()> {
        let mut frames = Frames::open(video, Pace::Every(self.every.unwrap_or(1) as usize))?;
        let (name, mut film, mut outcome) =
            (video.display().to_string(), Film { target, writer: None }, Ok(()));
        while outcome.is_ok() && (print::is_read() || film.target.is_some()) {
            let next = frames.by_ref().take(4 * rayon::current_num_threads());
            let batch: Vec<_> =
                next.filter_map(|frame| frame.map_err(|error| outcome = Err(error)).ok()).collect();
            if batch.is_empty() {
                break;
            }
            outcome =
                work(&batch, batch.iter().map(|frame| frame.name(&name)).collect(), &mut film).and(outcome);
        }
        let finished =
            film.writer.zip(film.target).map(|(writer, target)| writer.finish().at(target.display()));
        outcome.at(name).and(finished.unwrap_or(Ok(())))
    }
}

impl Film {
    pub fn add(&mut self, frame: &Frame, draw: impl FnOnce(&Picture) -> Picture) -> Result<()> {
        let Some(target) = &self.target else { return Ok(()) };
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(VideoWriter::create(target, frame.picture.shape)?),
        };
        writer.add(&Frame { time: frame.time, picture: draw(&frame.picture) }).at(target.display())
    }
}
