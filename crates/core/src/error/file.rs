//! The errors of files and stores.

use std::path::PathBuf;

use super::wording::cases;

cases! {
    /// A file, a zip, a model file or a store that cannot be read or written.
    FileError;
    CannotWrite { path: PathBuf, detail: String } => { format!("cannot write {}: {detail}", path.display()) },
        "check that the folder can be written to and that its disk has room, then run again";
    Exists { path: PathBuf } => { format!("{} exists already", path.display()) }, "move it away, or start in an empty folder";
    HoldsLabels => "the file holds labels that a person made or corrected", "write to another folder";
    Changed => "the file has changed since the data set was listed", "run again";
    TooLarge { mebibytes: u64, most: u64 } => "the file has {mebibytes} MiB, and the limit is {most} MiB", "save it smaller";
    LargeZip { gibibytes: u128, most: u128 } => "the zip unpacks to {gibibytes} GiB, and the limit is {most} GiB",
        "unpack it, and give the folder";
    BrokenZip { detail: String } => "the zip cannot be read ({detail})", "download or pack it again, or unpack it and give the folder";
    LargeTar { most: String } => "the archive unpacks to more than {most}", "unpack it, and give the folder";
    BrokenTar { detail: String } => "the tar archive cannot be read ({detail})", "download or pack it again, or unpack it and give the folder";
    WouldReplace => "the file exists with another content", "write to another folder";
    NotInSource => "there is no such file in it";
    NotAStore { path: PathBuf } => { format!("{} is not an Ocellus store", path.display()) },
        "name the store with --store; a run makes `.ocellus` in the folder that it starts from";
    NotFromAPipeline => "no pipeline made this run";
    NotOurs => "this is not an Ocellus file", "a model is a `.ocellus` file that `ocellus train` or `ocellus run` wrote";
    OtherKind { found: String, wanted: &'static str } => "this is an Ocellus {found} file, not a {wanted} file",
        "`ocellus inspect FILE` says what a file holds";
    OtherVersion { found: u64, known: u32 } => "the file has format version {found}, and this build reads {known}",
        "upgrade Ocellus to the release that wrote the file";
    OtherPartVersion { part: String, found: u32, known: u32 } => "the part `{part}` has version {found}, and this build reads {known}",
        "upgrade Ocellus to the release that wrote the file";
    Damaged { how: &'static str } => "the file is damaged: {how}", "copy it again, or rerun what made it";
    Undecodable { detail: String } => "the content cannot be decoded ({detail})";
    DamagedPart { part: String } => "the model's part `{part}` is damaged or incomplete", "train the model again";
    OtherModel { found: String, wanted: &'static str, command: &'static str } => "this model is a {found}, not a {wanted}",
        "use it with `ocellus {command}`";
    NotTwoClasses { classes: usize } => "a classifier of {classes} classes cannot find objects",
        "use one of two classes, or make a detector with `ocellus train --boxes`";
}
