//! A commented pipeline and the small data set that it runs on.

use std::fs;
use std::path::Path;

use ocellus_core::{FileError, Result};

/// Each file's path and content.
pub const FILES: [(&str, &[u8]); 5] = [
    ("pipeline.toml", include_bytes!("../sample/pipeline.toml")),
    ("sample/faces.zip", include_bytes!("../sample/faces.zip")),
    ("sample/astronaut.png", include_bytes!("../sample/astronaut.png")),
    ("sample/astronaut.csv", include_bytes!("../sample/astronaut.csv")),
    ("sample/CREDITS.md", include_bytes!("../sample/CREDITS.md")),
];

/// Writes the files into `folder`, unless that would replace one with other content.
pub fn write(folder: &Path) -> Result<()> {
    for (name, content) in FILES {
        let path = folder.join(name);
        if path.exists() && fs::read(&path).ok().as_deref() != Some(content) {
            return Err(FileError::Exists { path }.into());
        }
    }
    FILES
        .iter()
        .try_for_each(|(name, content)| ocellus_artifact::write_atomically(&folder.join(name), content))
}
