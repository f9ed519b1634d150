//! Brings a file's bytes into `BLOB.incomplete`, which is renamed once it is whole and verified.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use ring::digest::{Context, SHA256};
use ureq::http::StatusCode;

use crate::cache::create_parent;
use crate::client::{Client, Response, header, number};
use crate::failure::{Failure, Result};
use crate::metadata::Metadata;
use crate::progress::Progress;
use crate::retry::Retries;

const CHUNK: usize = 1 << 16;

/// The caller holds the blob's lock.
pub fn download(client: &Client, metadata: &Metadata, blob: &Path, progress: Progress) -> Result<()> {
    let path = blob.with_added_extension("incomplete");
    let (file, length) = open(&path).map_err(Failure::at(&path))?;
    Download { client, metadata, progress, path, file, length, size: metadata.size }.finish(blob)
}

struct Download<'a> {
    client: &'a Client<'a>,
    metadata: &'a Metadata,
    progress: Progress<'a>,
    path: PathBuf,
    file: File,
    /// The bytes that `file` holds.
    length: u64,
    /// The bytes that it should hold in the end, once a server has said so.
    size: Option<u64>,
}

impl Download<'_> {
    fn finish(mut self, blob: &Path) -> Result<()> {
        let is_resumed = self.length > 0;
        self.complete()?;
        let mut fault = self.fault()?;
        if fault.is_some() && is_resumed {
            // The damage may be in the bytes that an earlier process left.
            self.clear()?;
            self.complete()?;
            fault = self.fault()?;
        }
        self.file.sync_all().map_err(Failure::at(&self.path))?;
        drop(self.file);
        if let Some(fault) = fault {
            fs::remove_file(&self.path).map_err(Failure::at(&self.path))?;
            return Err(Failure::permanent(fault));
        }
        fs::rename(&self.path, blob).map_err(Failure::at(blob))
    }

    fn complete(&mut self) -> Result<()> {
        let mut retries = Retries::new(self.client);
        // Only a new record counts as progress, or a server that ignores `Range` could be retried for ever.
        let mut record = self.length;
        while let Err(failure) = self.attempt() {
            if self.length > record {
                record = self.length;
                retries.reset();
            }
            retries.pause(failure)?;
        }
        Ok(())
    }

    fn attempt(&mut self) -> Result<()> {
        if self.size.is_some_and(|size| self.length >= size) {
            return Ok(());
        }
        self.progress.show(self.length, self.size);
        let response = self.client.get(&self.metadata.commit, self.length)?;
        self.align(&response)?;
        self.progress.show(self.length, self.size);
        self.receive(response.into_body().into_reader())
    }

    /// Makes the file end where the response's body begins.
    fn align(&mut self, response: &Response) -> Result<()> {
        if response.status() == StatusCode::OK {
            self.size = self.size.or(number(response, "content-length"));
            return self.clear();
        }
        match content_range(response) {
            Some((start, size)) if start == self.length => {
                self.size = self.size.or(size);
                Ok(())
            }
            _ => self
                .clear()
                .and(Err(Failure::broken("the server does not send the bytes that were asked for"))),
        }
    }

    fn receive(&mut self, mut body: impl Read) -> Result<()> {
        let mut chunk = vec![0; CHUNK];
        // A body that is too long is cut off, so that it cannot fill the disk.
        while self.size.is_none_or(|size| self.length <= size) {
            ocellus_core::check_interrupt();
            let count = body.read(&mut chunk).map_err(|error| Failure::transport("the hub", error.into()))?;
            if count == 0 {
                break;
            }
            self.file.write_all(&chunk[..count]).map_err(Failure::at(&self.path))?;
            self.length += count as u64;
            self.progress.show(self.length, self.size);
        }
        match self.size {
            Some(size) if self.length < size => {
                Err(Failure::broken(format!("the download ends after {} of {size} bytes", self.length)))
            }
            _ => Ok(()),
        }
    }

    fn clear(&mut self) -> Result<()> {
        self.length = 0;
        self.file.set_len(0).and_then(|()| self.file.rewind()).map_err(Failure::at(&self.path))
    }

    /// How the file on disk differs from what the hub stated, if it does.
    fn fault(&mut self) -> Result<Option<String>> {
        let length = self.file.metadata().map_err(Failure::at(&self.path))?.len();
        if let Some(size) = self.size.filter(|&size| size != length) {
            return Ok(Some(format!("the download does not have the stated size of {size} bytes")));
        }
        let Some(stated) = self.metadata.sha256() else { return Ok(None) };
        let found = sha256(&mut self.file).map_err(Failure::at(&self.path))?;
        Ok((!found.eq_ignore_ascii_case(stated))
            .then(|| "the download does not have the stated SHA-256".into()))
    }
}

/// The file, positioned at its end, and its length.
fn open(path: &Path) -> io::Result<(File, u64)> {
    create_parent(path)?;
    let open = || File::options().read(true).write(true).create(true).truncate(false).open(path);
    // What another user left may be removable though not writable.
    let mut file = open().or_else(|error| fs::remove_file(path).map_err(|_| error).and_then(|()| open()))?;
    let length = file.seek(SeekFrom::End(0))?;
    Ok((file, length))
}

/// The start and the size in `Content-Range: bytes START-END/SIZE`.
fn content_range(response: &Response) -> Option<(u64, Option<u64>)> {
    let (range, size) = header(response, "content-range")?.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, size.parse().ok()))
}

pub fn sha256(mut content: impl Read + Seek) -> io::Result<String> {
    let (mut context, mut chunk) = (Context::new(&SHA256), vec![0; CHUNK]);
    content.rewind()?;
    while let count @ 1.. = content.read(&mut chunk)? {
        context.update(&chunk[..count]);
    }
    Ok(context.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}
