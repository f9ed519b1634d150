//! The errors of pipeline files, options and arguments.

use std::path::PathBuf;

use super::wording::{cases, nearest};

cases! {
    /// A fault in a pipeline file, an option or an argument.
    SettingError;
    Invalid { key: String, wanted: String } => "`{key}` must be {wanted}";
    Expected { wanted: &'static str } => "expected {wanted}";
    Malformed { detail: String } => { PLAIN_WORDS.iter().fold(detail.clone(), |text, (from, to)| text.replace(from, to)) },
        { misspelling(detail) };
    Syntax { detail: String } => "{detail}", { ["escape", "unicode"].iter().any(|word| detail.contains(word))
        .then(|| "write a path with forward slashes, or put it in 'single quotes'".to_owned()) };
    Unknown { what: &'static str, name: String, known: Vec<String> } =>
        { format!("unknown {what} `{name}`, expected one of {}", known.join(", ")) }, { nearest(name, known) };
    NoSuch { what: &'static str, name: String, known: Vec<String> } => "there is no {what} `{name}`", { nearest(name, known)
        .unwrap_or_else(|| if known.is_empty() { "add one".into() } else { format!("use one of: {}", known.join(", ")) }) };
    Missing { what: &'static str, path: PathBuf, url: Option<String> } =>
        { format!("expected {what} at {}, but nothing is there", path.display()) },
        { url.as_ref().map_or_default(|url| format!("get it from {url} and ")) + "put it there, or name the folder that holds it with --data-dir" };
    NotAnAssignment => "there is no `=`", "write key=value, as in --set models.svm.params.c=10";
    NotInATable { key: String } => "what holds `{key}` is no table";
    NotAFileName { name: String } => "`{name}` cannot be a file's name", "use letters, digits, `-` and `_`";
    NothingToRun => "there is nothing to run", "add a table [models.NAME], [detectors.NAME] or [anomalies.NAME]";
    NoData => "the models have no data", "add a table [data] with a `source`";
    BoxesOrCrops => "a detector learns from either `boxes` or `crops`", "give one of the two";
    NetworkOrScanner => "a detector has either a `network` or a `scanner`", "give one of the two";
    NotFor { flag: &'static str, model: &'static str } => "{flag} is not for a {model}", "leave it out";
    FormatForPictures => "this --format is for picture files", "for a video, use csv or json";
    EmptyList => "the list is empty", "give at least one value";
    BadRange { most: usize } => "a range must hold from 1 to {most} values", "write its lower end first";
    RangeInGrid => "a continuous range cannot be part of a grid", "set `draws` for a random search, or use `linspace` or `logspace`";
    TooManyCandidates { count: usize, most: usize } => "the search has {count} candidates, and the limit is {most}",
        "search fewer values, or set `draws` to try a random part of them";
    TooManyFeatureSets { count: usize, most: usize } => "the feature settings have {count} combinations, and the limit is {most}",
        "search fewer values";
    NoSteps => "there are no steps", "start with an extractor, such as \"pixels\"";
    BadStep => "a step is a name, or a table with one name", "write \"hog\" or {{ hog = {{ cell = 8 }} }}";
    TransformFirst { name: String } => "`{name}` works on features, so it cannot come first", "start with an extractor, such as \"pixels\"";
    ExtractorLater { name: String } => "`{name}` works on pictures, so it can only come first",
        "give it a feature set of its own, and join the two with {{ concat = [\"a\", \"b\"] }}";
    PreparedConcat => "a `concat` has no `prepare`", "give it to the sets that it joins";
    LargeConcat { extractors: usize, depth: usize } => "a `concat` joins from 1 to {extractors} extractors, up to {depth} deep",
        "check that no feature set holds itself";
    UnclearModel => "it is not clear which model is meant", "name one with --only";
    OutWithoutFiles => "--out is for `--format voc`, `yolo` and `labelme`", "redirect standard output to keep other formats";
    FlagWithoutFormat { flag: &'static str, formats: &'static str } => "{flag} is for --format {formats}", "change the format, or leave {flag} out";
    BadSizes { label: String, from: f32, to: f32, least: f32 } => "`{label}` cannot be sought at sizes from {from} to {to}",
        "ask for a smallest size of {least} or more, and no more than the largest";
}

/// Serde's words, and a pipeline file's.
const PLAIN_WORDS: [(&str, &str); 8] = [
    ("unknown field", "unknown setting"),
    ("missing field", "missing setting"),
    ("unknown variant", "unknown name"),
    ("expected usize", "expected a whole number"),
    ("expected u64", "expected a whole number"),
    ("expected u32", "expected a whole number"),
    ("expected f64", "expected a number"),
    ("expected f32", "expected a number"),
];

/// Serde quotes an unknown name first, then the ones that it expected.
fn misspelling(detail: &str) -> Option<String> {
    let quoted: Vec<_> =
        detail.strip_prefix("unknown")?.split('`').skip(1).step_by(2).map(String::from).collect();
    nearest(quoted.first()?, &quoted[1..])
}
