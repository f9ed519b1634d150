//! Making a source.

use std::fs;
use std::path::Path;

use ocellus_core::{At, Result};
use ocellus_picture::Input;

use super::files::Storage;
use super::folder::Folder;
use super::zip::Zip;
use super::{Source, list, one_hot, tar};
use crate::{Entry, Split, names};

impl Source {
    /// Opens a picture, a folder, a zip, a tar archive, or a CSV of path and label.
    pub fn open(path: &Path) -> Result<Self> {
        if fs::metadata(path).at(path.display()).map_err(|error| error.remedy("check the path"))?.is_dir() {
            let (folder, files) = Folder::list(path)?;
            return Ok(Self::new(path, Storage::Folder(folder), files).with_tables());
        }
        let mut source = Self::beside(path);
        match names::extension(&source.name).as_str() {
            "zip" => {
                let (zip, files) = Zip::open(path).at(path.display())?;
                return Ok(Self::new(path, Storage::Zip(zip), files).with_tables());
            }
            _ if names::is_archive(&source.name) => {
                let (tar, files) = tar::open(path).at(path.display())?;
                return Ok(Self::new(path, Storage::Tar(tar), files).with_tables());
            }
            "csv" | "tsv" => {
                let one_hot = one_hot::read(&source, std::slice::from_ref(&source.name));
                let entries = one_hot.unwrap_or_else(|| list::read(&source).at(path.display()))?;
                source.pictures = entries.iter().map(|entry| entry.path.clone()).collect();
                source.listed = Some(entries);
            }
            _ => source.pictures = vec![source.name.clone()],
        }
        Ok(source)
    }

    /// Whether [`open`](Self::open) takes `path` for a collection of pictures, and not for one.
    pub fn is_collection(path: &Path) -> bool {
        let name = path.to_string_lossy();
        path.is_dir() || names::is_archive(&name) || matches!(names::extension(&name).as_str(), "csv" | "tsv")
    }

    /// Takes the classes from the tables among its files, if it has any.
    fn with_tables(self) -> Self {
        match one_hot::read(&self, &self.other_files).transpose() {
            Ok(listed) => Self { listed, ..self },
            Err(error) => Self { listed: Some(Vec::new()), list_fault: Some(error), ..self },
        }
    }

    /// Pictures that the caller holds, named by their positions.
    pub fn in_memory(pictures: Vec<impl Input>) -> Result<Self> {
        let digits = pictures.len().to_string().len();
        let names: Vec<_> = (0..pictures.len()).map(|position| format!("{position:0digits$}")).collect();
        let file = |(name, picture): (&String, _)| {
            Ok((name.clone(), Input::to_file(&picture).at(format_args!("pictures/{name}"))?))
        };
        let storage = Storage::Memory(names.iter().zip(pictures).map(file).collect::<Result<_>>()?);
        Ok(Self::new("pictures".as_ref(), storage, Vec::new()).narrowed(names))
    }

    /// The same source with a class for each of its pictures, in their order.
    pub fn labelled(self, labels: Vec<String>) -> Self {
        let entries =
            self.pictures.iter().zip(labels).map(|(path, label)| Entry::new(path, label, Split::Train));
        Self { listed: Some(entries.collect()), ..self }
    }
}
