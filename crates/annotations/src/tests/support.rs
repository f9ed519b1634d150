use itertools::Itertools;
use ocellus_core::{Rect, Sample};
use test_support::Folder;

use crate::read_boxes;

/// Files, each with its text.
pub type Files<'a> = &'a [(&'a str, &'a str)];

/// The summary of a folder with these `pictures`, each 40 x 30, and these files.
pub fn read(pictures: &str, files: Files) -> String {
    summary(&folder(pictures, files), "")
}

pub fn folder(pictures: &str, files: Files) -> Folder {
    let folder = Folder::of(pictures);
    files.iter().for_each(|(file, text)| folder.write(file, text));
    folder
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

/// The training samples, the test samples and then a line for each suspect; or the error.
pub fn summary(folder: &Folder, path: &str) -> String {
    let set = match read_boxes(&folder.join(path)) {
        Ok(set) => set,
        Err(error) => return folder.scrub(error),
    };
    let sample = |sample: &Sample| {
        let boxes = sample.boxes.iter().map(|annotation| {
            let (Rect { x, y, width, height }, label) =
                (annotation.rect, &set.dataset.classes[annotation.class.index()]);
            format!(
                "{label}{} {x:.0},{y:.0} {width:.0}x{height:.0}",
                if annotation.ignored { "?" } else { "" }
            )
        });
        format!("{}[{}]", sample.path, boxes.format("; "))
    };
    let splits = [&set.dataset.train, &set.dataset.test].map(|samples| samples.iter().map(sample).join(" "));
    [splits.join(" | ").trim().to_owned()]
        .into_iter()
        .chain(set.suspects.iter().map(ToString::to_string))
        .join("\n")
}
