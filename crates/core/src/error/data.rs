//! The errors of data sets, lists and box files.

use super::wording::{cases, nearest};
use crate::{Shape, Skipped};

const ARRANGE: &str = "give each class a folder of its pictures, as in cat/1.jpg and dog/2.jpg";

cases! {
    /// A fault in a data set, a list or a box file.
    DataError;
    NoPictures => "there are no pictures", "{ARRANGE}";
    NoReadablePictures => "there are no readable pictures in it", "check the path";
    NoClasses => "no training picture has a class", "{ARRANGE}";
    OneClass { class: String } => "only the class `{class}` has training pictures, and it takes two",
        "{ARRANGE}; or, to find faults from good pictures alone, use `ocellus train --good DIR`";
    FewGoodPictures { count: usize } => "a fault finder needs at least two good pictures to train on, and there are {count}",
        "give a folder of good pictures, ideally 50 or more, or one with `train/good` and `test/KIND`";
    LonePicture { class: String } => "the class `{class}` has only one training picture",
        "add pictures to it, ideally 20 or more, or take the class out";
    TestOnlyClass { class: String, path: String, known: Vec<String> } => "the class `{class}` of {path} has no training pictures",
        { nearest(class, known).unwrap_or("add some, or take the class out of the test split".into()) };
    UnknownClass { class: String, known: Vec<String> } => { format!("the model knows no class `{class}`, only {}", known.join(", ")) },
        { nearest(class, known).unwrap_or("rename the class, or take it out".into()) };
    NoTestPictures { classes: Vec<String> } => "there are no labelled pictures",
        { format!("put them in a folder per class: {}", classes.join(", ")) };
    Unreadable { pictures: Vec<Skipped>, remedies: Vec<String> } => { pictures.iter()
        .fold(format!("{} of the pictures cannot be read:", pictures.len()), |text, it| format!("{text}\n  {}: {}", it.path, it.cause)) },
        { remedies.iter().map(|remedy| format!("{remedy}\n")).collect::<String>()
            + "mend or remove these files, or leave them out with `skip_unreadable = true` under [data]" };
    SomeFailed { count: usize } => "{count} of the inputs failed; the output has all the others";
    MixedShapes { paths: [String; 2], shapes: [Shape; 2] } =>
        { format!("the pictures differ in shape: {} is {}, and {} is {}", paths[0], shapes[0], paths[1], shapes[1]) },
        { if shapes[0] == (Shape { channels: shapes[0].channels, ..shapes[1] }) { r#"add "gray" or "rgb" to `prepare`"# }
          else { r#"resize them, as in `prepare = ["rgb", { resize = [128, 128] }]`"# }.to_owned() };
    NoFoldsForThreshold => "a class has only one group of related pictures, so none is left to choose a threshold on",
        "add pictures of other scenes, or leave the threshold out";
    HasFaults => "the data has faults", "mend what is listed above";
    NotUtf8 { line: usize } => "line {line} is not UTF-8 text", "save the file with the encoding UTF-8";
    NoHeader { wanted: String } => "no row names the columns", "start the file with a header that has `{wanted}`";
    EmptyCell { column: &'static str } => "the {column} is missing", "fill it in, or delete the row";
    NotANumber { text: String } => "`{text}` is not a plain number such as 1234.5";
    NotASplit { text: String } => "`{text}` is not a split", "write train, val or test";
    ConflictingRows { first: u64, second: u64, path: String } => "lines {first} and {second} give {path} different labels, splits or groups",
        "keep one row for each picture";
    Syntax { format: &'static str, detail: String } => "the {format} is broken ({detail})";
    PastLimit { format: &'static str, most: usize, what: &'static str } => "the {format} has more than {most} {what}";
    NotShapedAs { what: &'static str, wanted: &'static str } => "{what} is not {wanted}";
    MissingField { name: String } => "`{name}` is missing";
    NotInCoco { file: String } => "{file} has no image of this name, or several", "give the COCO file that lists these pictures";
    AmbiguousImage { id: String } => "there is not exactly one image with the id {id}";
    NotAClassNumber { class: f32 } => "{class} is not the number of a class";
    BoxInPixels => "the box is in pixels, not in shares of the picture",
        "write its middle and its size, divided by the picture's width and height";
    NoArea { shape: String } => "a shape of the kind `{shape}` gives no box", "draw rectangles, ellipses or polygons";
    UnclearLabel { attributes: Vec<String> } => { format!("any of the attributes {} could be the label", attributes.join(", ")) },
        "call the one that is the label `label`";
    UnclearNames { files: [String; 2] } => { format!("{} and {} give the classes different names", files[0], files[1]) },
        "give the YAML file that you mean in place of the folder, or move the other file away";
    NotEncodedAs { encoding: String } => "the text is not {encoding}, as its first line says", "correct the `encoding` there";
    SeveralClasses { classes: Vec<String> } => { format!("the picture has the classes {}, and a classifier gives one", classes.join(" and ")) },
        "leave one 1 in the row, or delete the row";
    NoBoxes { formats: Vec<&'static str> } => "no boxes were found",
        { format!("give a CSV with the header `image,label,x,y,width,height`, or files in one of the formats {}", formats.join(", ")) };
    NoUsableBoxes { place: String, cause: String } => "no box can be used: {place}: {cause}", "mend the box files";
    BoxesForClasses { path: String } => "it holds boxes, and not a folder of pictures for each class",
        "train a detector with `ocellus train --boxes {path}`; for a classifier, give a folder that holds only the classes' folders";
    NoBoxedPictures { example: Option<Skipped> } => { "none of the labelled pictures can be read".to_owned()
        + &example.as_ref().map_or_default(|it| format!(", such as {} ({})", it.path, it.cause)) },
        "put the pictures beside their box files, or give a folder that holds both";
    NoObjects => "no training picture has a box that counts", "draw boxes, and mark only some of them as difficult or crowd";
    NoBackground => "the objects fill their pictures, so nothing shows what is not one",
        "add pictures without the object, with --backgrounds or `backgrounds`";
    OtherLabels { known: Vec<String>, found: Vec<String> } =>
        { format!("the detector finds {}, and the boxes are of {}", known.join(", "), found.join(", ")) }, "label the boxes as in training";
}
