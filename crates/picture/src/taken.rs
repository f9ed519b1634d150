//! When a photo was taken.

use std::io::Cursor;

use exif::{DateTime, In, Reader, Tag, Value};

/// The time in a file's EXIF, in seconds by a calendar whose months all have 31 days.
pub fn time_taken(bytes: &[u8]) -> Option<u64> {
    let exif = Reader::new().read_from_container(&mut Cursor::new(bytes)).ok()?;
    let Value::Ascii(texts) = &exif.get_field(Tag::DateTimeOriginal, In::PRIMARY)?.value else { return None };
    let DateTime { year, month, day, hour, minute, second, .. } =
        DateTime::from_ascii(texts.first()?).ok()?;
    let parts = [(12, month), (31, day), (24, hour), (60, minute), (60, second)];
    Some(parts.into_iter().fold(year.into(), |time, (units, part)| time * units + u64::from(part)))
}
