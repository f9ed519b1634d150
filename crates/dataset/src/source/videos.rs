//! Frames of a source's videos, as more of its pictures.

use std::collections::HashMap;
use std::io::Write;
use std::time::Duration;

use itertools::Itertools;
use ocellus_core::{At, Result};
use ocellus_picture::encode_png;
use ocellus_video::{Frames, Pace};

use super::Source;
use super::spool::Spool;
use crate::Entry;

/// Closer frames, and more of one video, teach little that is new.
const LEAST_GAP: Duration = Duration::from_millis(200);
const MOST_FRAMES: usize = 100;

impl Source {
    /// With frames of each video among its pictures, if they are `wanted`.
    pub fn with_videos(mut self, wanted: bool) -> Result<Self> {
        let videos = self.videos().map(String::from).collect_vec();
        if !wanted || videos.is_empty() {
            if let Some(first) = videos.first() {
                tracing::warn!("videos such as {} give no frames without --videos", self.locate(first));
            }
            return Ok(self);
        }
        let (mut file, mut spans, mut names) =
            (tempfile::tempfile().at("a temporary file")?, HashMap::new(), HashMap::new());
        let mut end = 0;
        for video in &videos {
            let frames = spread(Frames::open(&self.video_file(video)?, Pace::Apart(LEAST_GAP))?, video);
            for (name, bytes) in frames.at(self.locate(video))? {
                file.write_all(&bytes).at("a temporary file")?;
                spans.insert(name.clone(), end..end + bytes.len() as u64);
                names.entry(video).or_insert_with(Vec::new).push(name);
                end += bytes.len() as u64;
            }
        }
        let frames_of = |entry: Entry| match names.get(&entry.path) {
            Some(names) => names.iter().map(|name| Entry { path: name.clone(), ..entry.clone() }).collect(),
            None => vec![entry],
        };
        self.listed = self.listed.map(|entries| entries.into_iter().flat_map(frames_of).collect());
        self.pictures.retain(|path| !names.contains_key(path));
        self.pictures.extend(spans.keys().cloned());
        self.pictures.sort_unstable();
        Ok(Self { frames: Some(Spool { file: file.into(), spans }), ..self })
    }
}

/// The names and PNG files of evenly spaced frames. The length is not known beforehand, so the spacing doubles as needed.
fn spread(frames: Frames, video: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let (mut kept, mut step) = (Vec::new(), 1);
    for (index, frame) in frames.enumerate() {
        match frame {
            Ok(frame) if index % step == 0 => kept.push((frame.name(video), encode_png(&frame.picture))),
            Ok(_) => {}
            Err(error) if kept.is_empty() => return Err(error),
            Err(error) => tracing::warn!("{video}: {error}"),
        }
        if kept.len() > MOST_FRAMES {
            (kept, step) = (kept.into_iter().step_by(2).collect(), 2 * step);
        }
    }
    Ok(kept)
}
