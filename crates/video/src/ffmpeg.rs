//! A running `ffmpeg`, and what it logs.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use ocellus_core::{At, PictureError, Result};

const PROGRAM: &str = "ffmpeg";

/// It is killed if it is dropped before it has ended.
pub struct Ffmpeg {
    pub child: Child,
    /// Gives the first error in the log.
    log: Option<JoinHandle<Option<String>>>,
}

impl Ffmpeg {
    /// The `file` stands between the two lists of words. `listen` hears each line of the log.
    pub fn start(
        before: &str,
        file: &Path,
        after: &str,
        listen: impl Fn(&str) + Send + 'static,
    ) -> Result<Self> {
        // With this prefix, no name is an option or the address of another protocol.
        let mut name = OsString::from("file:");
        name.push(file);
        let mut command = Command::new(PROGRAM);
        command.args("-nostdin -hide_banner -nostats -loglevel repeat+level+info".split(' '));
        command
            .args(before.split_whitespace())
            .arg(name)
            .args(after.split_whitespace())
            .env("AV_LOG_FORCE_NOCOLOR", "1");
        let mut child =
            match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    return Err(PictureError::NeedsFfmpeg.into());
                }
                started => started.at(PROGRAM)?,
            };
        let lines =
            BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n').map_while(Result::ok);
        let first_error = move || {
            lines.fold(None, |first, line| {
                let line = String::from_utf8_lossy(&line);
                listen(&line);
                first.or_else(|| {
                    Some(message(&line, "[error] ").or(message(&line, "[fatal] "))?.trim().to_owned())
                })
            })
        };
        Ok(Self { child, log: Some(thread::spawn(first_error)) })
    }

    /// Waits for its end, and says what went wrong, if anything did.
    pub fn complaint(&mut self) -> Result<Option<String>> {
        let (status, logged) =
            (self.child.wait().at(PROGRAM)?, self.log.take().and_then(|log| log.join().ok()?));
        Ok(logged.or_else(|| (!status.success()).then(|| format!("{PROGRAM} ended with {status}"))))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}

/// The text of a line of this `level`. Only the names of components come before that, so a file's name or tags cannot pose as one.
pub fn message<'a>(mut line: &'a str, level: &str) -> Option<&'a str> {
    loop {
        if let Some(text) = line.strip_prefix(level) {
            return Some(text);
        }
        line = line.strip_prefix('[')?.split_once("] ").filter(|(component, _)| component.contains(" @ "))?.1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_counts_only_in_its_own_place() {
        assert_eq!(message("[h264 @ 0x1] [dec @ 0x2] [error] no frame", "[error] "), Some("no frame"));
        assert_eq!(message("[info] Input #0, from 'file:[error] a.mp4':", "[error] "), None);
    }
}
