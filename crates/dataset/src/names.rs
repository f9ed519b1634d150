//! What a relative path with forward slashes says about its file.

/// With those that we refuse by name, so that they are not left out in silence.
const PICTURE_EXTENSIONS: [&str; 20] = [
    "avif", "bmp", "dib", "gif", "heic", "heif", "hif", "jfif", "jpe", "jpeg", "jpg", "jxl", "pbm", "pgm",
    "png", "pnm", "ppm", "tif", "tiff", "webp",
];

const JUNK: [&str; 5] = ["__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini"];

/// Ends the name of a copy with boxes drawn on it, which is no data.
pub const DRAWING: &str = ".boxes.png";

pub fn is_picture(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        PICTURE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
    })
}

/// Whether a file or folder of this name is hidden, or was left by an operating system.
pub fn is_junk(name: &str) -> bool {
    name.starts_with('.') || JUNK.iter().any(|junk| junk.eq_ignore_ascii_case(name))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// In lower case.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_lowercase())
}

/// A path as any system writes it, with forward slashes and without needless `.` and `..`.
pub fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}
