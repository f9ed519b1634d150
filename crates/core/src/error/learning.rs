//! The errors of fits and predictions.

use bytesize::ByteSize;

use super::wording::cases;

cases! {
    /// A fit or a prediction that cannot be carried out.
    LearningError;
    RowsExceedMemory { rows: usize, features: usize, needed: usize, budget: usize } =>
        { format!("{rows} rows of {features} features need an estimated {} of memory, and the budget is {}", size(needed), size(budget)) },
        "raise --memory, or use fewer features (a smaller `resize`), fewer copies or fewer pictures";
    PicturesExceedMemory { pictures: usize, room: usize } =>
        { format!("{pictures} of the pictures fill the {} that are left for them", size(room)) },
        "raise --memory or `min_size`, or use fewer pictures";
    WindowsExceedMemory { excess: usize } =>
        { format!("training needs an estimated {} more memory than the budget has", size(excess)) },
        "raise --memory, or lower `positives`, `negatives` or `window`";
    NothingToLearn { step: &'static str } => "`{step}` has no training pictures to be fitted to";
    TooManyFeatures { step: &'static str, features: usize } => "`{step}` would give {features} values for each picture",
        "shrink the pictures with `resize` in `prepare`, or choose coarser settings";
    OtherFeatures { found: usize, wanted: usize } => "the model takes {wanted} features per row, not {found}",
        "use the features that the model was trained on";
    NoDecomposition => "the features' covariance cannot be decomposed", "put `standardize` before this step";
    Overflow { what: String, settings: &'static str } => "the values of the {what} overflow",
        "scale the features with `min_max`, or lower {settings}";
    BadScores { candidate: String } => "the candidate {candidate} did not give a finite score per row and class",
        "scale the features, or leave this candidate out";
    CommandRefused => "this model needs an outside command, and only a pipeline file may start one",
        "use it through its pipeline: `ocellus run PIPELINE --only MODEL --predict PATH…`";
    CommandNotStarted { command: String, detail: String } => "the command `{command}` cannot be started: {detail}",
        "install the program, or correct `run`";
    CommandFailed { command: String, status: String, stderr: String } => "the command `{command}` failed ({status}):\n{stderr}";
    CommandOutput { command: String, file: String, detail: String, wanted: String } =>
        "the command `{command}` left no usable `{file}`: {detail}", "have it save {wanted}";
}

fn size(bytes: &usize) -> ByteSize {
    ByteSize(*bytes as u64)
}
