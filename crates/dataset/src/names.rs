//! What a relative path with forward slashes says about its file.

/// With those that we refuse by name, so that they are not left out in silence.
const PICTURE_EXTENSIONS: [&str; 20] = [
    "avif", "bmp", "dib", "gif", "heic", "heif", "hif", "jfif", "jpe", "jpeg", "jpg", "jxl", "pbm", "pgm",
    "png", "pnm", "ppm", "tif", "tiff", "webp",
];

pub(crate) const PICTURE_FOLDERS: [&str; 2] = ["images", "jpegimages"];

const JUNK: [&str; 5] = ["__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini"];

/// Ends the name of a copy with boxes drawn on it, which is no data.
pub const DRAWING: &str = ".boxes.png";

pub fn is_picture(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        PICTURE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
    })
}

pub fn is_archive(path: &str) -> bool {
    let path = path.to_lowercase();
    [".zip", ".tar", ".tar.gz", ".tgz"].iter().any(|ending| path.ends_with(ending))
}

/// Whether labelling tools keep their pictures in a folder of this name.
pub fn is_picture_folder(name: &str) -> bool {
    PICTURE_FOLDERS.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// The path under which a member of an archive is listed, unless it is junk. That of a folder ends in a slash.
pub(crate) fn of_member(name: &str, is_folder: bool) -> Option<String> {
    let path = Some(tidy(name)).filter(|path| !path.is_empty() && !path.split('/').any(is_junk))?;
    Some(if is_folder { path + "/" } else { path })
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

/// The folder and those above it, down to the empty path.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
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
