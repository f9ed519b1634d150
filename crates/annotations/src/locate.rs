//! The picture that a record means.

use ocellus_dataset::{Resolver, Split, names};
use percent_encoding::percent_decode_str;

use crate::format::Pairing;
use crate::record::Record;

/// A record with its picture's path in the source. One that is not found is later reported as unreadable.
pub struct Located<'a> {
    pub file: &'a str,
    pub record: Record,
    /// Whether the picture lies just where the file's own place says.
    pub is_counterpart: bool,
}

pub fn locate<'a>(record: Record, file: &'a str, pairing: Pairing, resolver: &Resolver) -> Located<'a> {
    let (folder, stem, is_paired) = (names::parent(file), names::stem(file), pairing != Pairing::WrittenPath);
    // Files are renamed in pairs, and the name inside goes stale.
    let counterpart = is_paired.then(|| resolver.counterpart(folder, stem)).flatten();
    let is_counterpart = counterpart.is_some();
    let found = counterpart.or_else(|| is_paired.then(|| resolver.by_stem(folder, stem))?);
    let found = found.or_else(|| by_written_path(&record, file, resolver));
    let picture = found.unwrap_or_else(|| names::tidy(&format!("{folder}/{}", record.picture)));
    let split = record.split.or_else(|| Split::in_path(if is_paired { folder } else { file }));
    Located { file, record: Record { picture, split, ..record }, is_counterpart }
}

fn by_written_path(
    Record { picture, folder, .. }: &Record,
    file: &str,
    resolver: &Resolver,
) -> Option<String> {
    let filed = (!folder.is_empty()).then(|| resolver.find(file, &format!("{folder}/{picture}")));
    filed.flatten().or_else(|| resolver.find(file, picture)).or_else(|| {
        let path = path_of_url(picture);
        let plain = (path != *picture).then(|| resolver.find(file, &path));
        plain.flatten().or_else(|| before_upload(&path, names::parent(file), resolver))
    })
}

/// Label Studio serves a local file as `/data/local-files/?d=PATH`.
fn path_of_url(url: &str) -> String {
    let path = match url.split_once('?') {
        Some((_, query)) if let Some(path) = query.strip_prefix("d=") => &format!("/{path}"),
        Some((path, _)) => path,
        None => url,
    };
    percent_decode_str(path).decode_utf8_lossy().into()
}

/// Label Studio puts eight hexadecimal digits before the name of an upload, in all of its exports.
fn before_upload(path: &str, folder: &str, resolver: &Resolver) -> Option<String> {
    let path = names::tidy(path);
    let name = if names::is_picture(&path) { names::stem(&path) } else { names::file_name(&path) };
    let (_, rest) =
        name.split_at_checked(8).filter(|(digits, _)| digits.chars().all(|it| it.is_ascii_hexdigit()))?;
    let stem = rest.strip_prefix('-').or(rest.strip_prefix("__"))?;
    resolver.by_stem(folder, stem).or_else(|| resolver.by_letters(folder, stem))
}
