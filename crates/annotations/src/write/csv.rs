//! Boxes as rows of a CSV.

use ocellus_dataset::{Split, to_csv};

use super::labelled::{Labelled, Object, numbers};

pub const HEADER: [&str; 6] = ["image", "label", "x", "y", "width", "height"];

/// A row for each box, and one without numbers for each background. Marks and groups get columns if there are any.
pub fn table(pictures: &[Labelled]) -> String {
    let has_marks = pictures.iter().flat_map(|picture| &picture.objects).any(|object| object.ignored);
    let has_groups = pictures.iter().any(|picture| !picture.group.is_empty());
    let tail = |split: &str, mark: &str, group: &str| {
        [Some(split), has_marks.then_some(mark), has_groups.then_some(group)]
            .map(|it| it.map(String::from))
            .into_iter()
            .flatten()
    };
    let row = |picture: &Labelled, object: Option<&Object>| {
        let mark = object.map_or("", |object| if object.ignored { "1" } else { "0" });
        cells(&picture.path, object).into_iter().chain(tail(
            picture.split.map_or("", Split::name),
            mark,
            &picture.group,
        ))
    };
    let rows = pictures.iter().flat_map(|picture| {
        let objects = picture.objects.iter().map(Some).chain(picture.objects.is_empty().then_some(None));
        objects.map(|object| row(picture, object))
    });
    let header = HEADER.map(String::from).into_iter().chain(tail("split", "difficult", "group"));
    to_csv(std::iter::once(header).chain(rows))
}

/// Those under the [`HEADER`].
pub fn cells(path: &str, object: Option<&Object>) -> [String; 6] {
    let [x, y, width, height] = object.map_or_default(|it| numbers(it.rect).map(|number| number.to_string()));
    [path.into(), object.map_or_default(|it| it.label.to_string()), x, y, width, height]
}
