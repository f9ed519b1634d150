//! The splits that Pascal VOC's `ImageSets/Main` lists. CVAT calls the files after its subsets, such as `Train.txt`.

use std::collections::HashMap;

use ocellus_core::{At, Result};
use ocellus_dataset::spelling::folded;
use ocellus_dataset::{Source, Split, names, text};

use crate::record::Records;

pub fn apply(source: &Source, records: &mut Records) -> Result<()> {
    // By the folder that holds `ImageSets`, since two sets may have the same names, and by the line.
    let mut listed = HashMap::<(&str, String), Split>::new();
    for file in &source.other_files {
        let Some((root, split)) = root(file).and_then(|root| Some((root, Split::named(names::stem(file))?)))
        else {
            continue;
        };
        let bytes = source.read(file).at(file)?;
        // The lines of a class's list, such as `cat_train.txt`, end in a number and so name no picture.
        for line in text(&bytes).at(file)?.lines() {
            let known = listed.entry((root, folded(&names::tidy(line.trim())))).or_insert(split);
            *known = split.max(*known);
        }
    }
    for record in records.values_mut().filter(|_| !listed.is_empty()) {
        let path = folded(&record.picture);
        let bare = path.rsplit_once('.').map_or(&*path, |(bare, _)| bare);
        let starts = std::iter::once(0).chain(bare.match_indices('/').map(|(slash, _)| slash + 1));
        let lines: Vec<_> = starts.flat_map(|start| [&bare[start..], &path[start..]]).collect();
        let in_set = |root| lines.iter().find_map(|&line| listed.get(&(root, line.into())).copied());
        record.split = names::ancestors(names::parent(&record.picture)).find_map(in_set).or(record.split);
    }
    Ok(())
}

/// The folder of the data set, if the file is one of its lists.
fn root(file: &str) -> Option<&str> {
    let is_named = |folder: &&str, name: &str| names::file_name(folder).eq_ignore_ascii_case(name);
    let folder = names::parent(file);
    let sets = if is_named(&folder, "Main") { names::parent(folder) } else { folder };
    (is_named(&sets, "ImageSets") && names::extension(file) == "txt").then(|| names::parent(sets))
}
