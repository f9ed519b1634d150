//! Files in a tar archive. A compressed one cannot be read out of order, so it is first unpacked to a temporary file.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;
use std::path::Path;

use flate2::bufread::GzDecoder;
use itertools::Itertools;
use ocellus_core::{Error, FileError, Result};
use tar::EntryType;

use super::folder::spell;
use super::limits::MOST_UNPACKED_GIB;
use super::spool::Spool;
use crate::names;

/// Beyond its first bytes, a compressed archive may grow so many times. Pictures and box files stay far below.
const FREE_BYTES: u64 = 256 << 20;
const MOST_GROWTH: u64 = 100;
const STEP_BYTES: u64 = 16 << 20;
const GZIP_START: u8 = 0x1f;

/// The archive with its files and folders, junk apart.
pub fn open(path: &Path) -> Result<(Spool, Vec<String>)> {
    let mut file = unpacked(File::open(path).map_err(Error::new)?)?;
    let spans = file.rewind().and_then(|()| spans(&file)).map_err(broken)?;
    let files = spans.keys().cloned().collect();
    Ok((Spool { file: file.into(), spans }, files))
}

/// Goes by the content, since a browser may unpack a download and keep its name.
fn unpacked(file: File) -> Result<File> {
    let mut packed = BufReader::new(file);
    let has_member =
        |packed: &mut BufReader<File>| packed.fill_buf().is_ok_and(|it| it.starts_with(&[GZIP_START]));
    if !has_member(&mut packed) {
        return Ok(packed.into_inner());
    }
    let no_room =
        |error: io::Error| FileError::CannotWrite { path: std::env::temp_dir(), detail: error.to_string() };
    let (mut plain, mut total, mut step) = (tempfile::tempfile().map_err(no_room)?, 0, Vec::new());
    // BSD's tar pads the last member with zeros.
    while has_member(&mut packed) {
        let mut member = GzDecoder::new(&mut packed);
        while (&mut member).take(STEP_BYTES).read_to_end(&mut step).map_err(broken)? > 0 {
            total += step.len() as u64;
            check_growth(member.get_mut().stream_position().map_err(broken)?, total)?;
            io::copy(&mut step.as_slice(), &mut plain).map_err(no_room)?;
            step.clear();
        }
    }
    Ok(plain)
}

fn check_growth(packed: u64, unpacked: u64) -> Result<()> {
    let past = |most| FileError::LargeTar { most }.into();
    (unpacked <= FREE_BYTES + MOST_GROWTH * packed)
        .ok_or_else(|| past(format!("{MOST_GROWTH} times its size")))?;
    (u128::from(unpacked) <= MOST_UNPACKED_GIB << 30).ok_or_else(|| past(format!("{MOST_UNPACKED_GIB} GiB")))
}

fn spans(file: &File) -> io::Result<HashMap<String, Range<u64>>> {
    let length = file.metadata()?.len();
    let (mut spans, mut links) = (HashMap::new(), Vec::new());
    let text = |path: &Path| path.iter().map(spell).join("/");
    for entry in tar::Archive::new(file).entries_with_seek()? {
        let entry = entry?;
        let (kind, start) = (entry.header().entry_type(), entry.raw_file_position());
        let span = start..start.saturating_add(entry.size());
        (span.end <= length).ok_or_else(|| io::Error::other("it is cut short"))?;
        let Some(name) = names::of_member(&text(&entry.path()?), kind.is_dir()) else { continue };
        match (kind, entry.link_name()?) {
            (EntryType::Link, Some(target)) => links.push((name, text(&target))),
            (EntryType::Symlink, Some(target)) => {
                links.push((name.clone(), format!("{}/{}", names::parent(&name), text(&target))))
            }
            (EntryType::Regular | EntryType::Continuous | EntryType::Directory, _) => {
                spans.insert(name, span);
            }
            _ => {}
        }
    }
    // A link that leads out of the archive stays as an empty file, to be reported among the unreadable pictures.
    for (name, target) in links {
        spans.insert(name, spans.get(&names::tidy(&target)).cloned().unwrap_or_default());
    }
    Ok(spans)
}

/// The reader quotes the bytes of a header that it cannot parse.
fn broken(error: io::Error) -> Error {
    let detail =
        error.to_string().chars().take_while(|it| it.is_ascii() && !it.is_control()).take(80).collect();
    FileError::BrokenTar { detail }.into()
}
