//! The pictures and videos that a command line names. One that fails is reported, and does not stop the others.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use ocellus::Result;
use ocellus::core::DataError;
use ocellus::data::Source;
use ocellus::video::is_video;

use super::print;

pub struct Pictures {
    sources: Vec<Source>,
    pub videos: Vec<PathBuf>,
    failures: Cell<usize>,
}

impl Pictures {
    pub fn open(paths: &[PathBuf], with_videos: bool) -> Self {
        let mut pictures = Self { sources: Vec::new(), videos: Vec::new(), failures: Cell::new(0) };
        for path in paths {
            let outcome = pictures.add(path, with_videos || !Source::is_collection(path));
            pictures.report(outcome);
        }
        pictures
    }

    fn add(&mut self, path: &Path, with_videos: bool) -> Result<()> {
        let source = Source::open(path)?;
        let stills: Vec<_> = source.pictures().iter().filter(|it| !is_video(it)).cloned().collect();
        let videos = source.videos().count();
        if stills.is_empty() && !(with_videos && videos > 0) {
            let error = DataError::NoReadablePictures.at(path.display());
            return Err(if videos > 0 { error.remedy("add --videos to take its videos") } else { error });
        }
        for video in source.videos().filter(|_| with_videos) {
            let file = self.report(source.video_file(video));
            self.videos.extend(file);
        }
        self.sources.push(source.narrowed(stills));
        Ok(())
    }

    /// Each picture's source, and its path there.
    pub fn all(&self) -> Vec<(&Source, &str)> {
        let sources = self.sources.iter();
        sources.flat_map(|source| source.pictures().iter().map(move |path| (source, &**path))).collect()
    }

    /// Prints a failure, and remembers that there was one.
    pub fn report<T>(&self, outcome: Result<T>) -> Option<T> {
        self.failures.set(self.failures.get() + usize::from(outcome.is_err()));
        outcome.inspect_err(print::error).ok()
    }

    pub fn verdict(&self) -> Result<()> {
        match self.failures.get() {
            0 => Ok(()),
            count => Err(DataError::SomeFailed { count }.into()),
        }
    }
}
