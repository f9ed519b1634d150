//! A video's frames, one after another. The pixels come on ffmpeg's output, and each frame's time in its log.

use std::io::Read;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel, sync_channel};
use std::thread;
use std::time::Duration;

use ocellus_core::{At, Picture, PictureError, Result, Shape};

use crate::Frame;
use crate::ffmpeg::{Ffmpeg, message};

/// No playlists, which would make ffmpeg open other files.
const CONTAINERS: &str = "mov,matroska,avi,asf,flv,mpeg,mpegts,mpegvideo,mxf,ogg,h264,hevc";
/// Twice the pixels of 8K.
const MOST_PIXELS: usize = 1 << 26;
/// So many are decoded while earlier ones are worked on.
const AHEAD: usize = 4;

/// Which frames to take.
#[derive(Clone, Copy)]
pub enum Pace {
    /// The first, and each so manieth after it.
    Every(usize),
    Apart(Duration),
}

/// After the last frame that can be read, a damaged video gives an error.
pub struct Frames {
    ffmpeg: Option<Ffmpeg>,
    frames: Receiver<Frame>,
    count: usize,
}

impl Frames {
    pub fn open(path: &Path, pace: Pace) -> Result<Self> {
        std::fs::metadata(path).at(path.display()).map_err(|error| error.remedy("check the path"))?;
        let select = match pace {
            Pace::Every(step) => format!("not(mod(n,{step}))"),
            Pace::Apart(gap) => {
                format!("isnan(prev_selected_t)+gte(t-prev_selected_t,{})", gap.as_secs_f64())
            }
        };
        let before =
            format!("-protocol_whitelist file -format_whitelist {CONTAINERS} -max_pixels {MOST_PIXELS} -i");
        let filters =
            format!("select='{select}',scale=iw*sar:ih,format=rgb24,settb=1/1000,showinfo=checksum=0");
        let after = format!(
            "-map 0:V:0 -vf {filters} -fps_mode passthrough -enc_time_base 1:1000 -f rawvideo pipe:1"
        );
        let (tell, told) = channel();
        let mut ffmpeg =
            Ffmpeg::start(&before, path, &after, move |line| _ = frame_in(line).map(|it| tell.send(it)))
                .at(path.display())?;
        let (mut pixels, (send, frames)) =
            (ffmpeg.child.stdout.take().expect("it is piped"), sync_channel(AHEAD));
        thread::spawn(move || {
            let mut first = None;
            for (time, shape) in told {
                // Where the size changes, ffmpeg scales to that of the first frame.
                let shape: Shape = *first.get_or_insert(shape);
                let mut bytes = vec![0; shape.values()];
                pixels.read_exact(&mut bytes).ok()?;
                send.send(Frame { time, picture: Picture::from_bytes(shape, bytes) }).ok()?;
            }
            Some(())
        });
        Ok(Self { ffmpeg: Some(ffmpeg), frames, count: 0 })
    }
}

impl Iterator for Frames {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        ocellus_core::check_interrupt();
        if let Ok(frame) = self.frames.recv() {
            self.count += 1;
            return Some(Ok(frame));
        }
        let fault = |complaint: Option<String>| match self.count {
            0 => Some(PictureError::NotAVideo { detail: complaint.unwrap_or("it has no frame".into()) }),
            frames => complaint.map(|detail| PictureError::DamagedVideo { frames, detail }),
        };
        let complaint = self.ffmpeg.take()?.complaint();
        complaint.map_or_else(Some, |complaint| fault(complaint).map(Into::into)).map(Err)
    }
}

/// From a line of the filter `showinfo`, such as `n:   3 pts:   1240 pts_time:1.24 fmt:rgb24 s:34x22`.
fn frame_in(line: &str) -> Option<(Duration, Shape)> {
    let line = message(line, "[info] n:").filter(|_| line.starts_with("[Parsed_showinfo"))?;
    let field = |name: &str| line.split_once(name)?.1.split_whitespace().next();
    let (width, height) = field(" s:")?.split_once('x')?;
    let time = Duration::from_millis(field(" pts:")?.parse().unwrap_or(0));
    Some((time, Shape::rgb(width.parse().ok()?, height.parse().ok()?)))
}
