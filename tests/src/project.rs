//! A temporary folder with the sample in it, and the program to run there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use ocellus::core::{Picture, Shape};
use ocellus::data::{Source, encode_png};
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

/// Two models and a scan on the sample.
pub const STUDY: &str = r#"
seed = 3
[data]
source = "sample/faces.zip"
positive = "face"
prepare = ["gray", "equalize"]

[features.pixels]
steps = ["pixels", { min_max = [-1, 1] }]

[features.boxes]
steps = [{ box_filters = { brick = 8, zoom = 0.25 } }, { min_max = [-1, 1] }]

[models.svm]
family = "svm"
features = "pixels"
folds = 3
params.c = [0.1, 10]
params.gamma = [0.002, 10]

[models.forest]
family = "forest"
features = "boxes"
params = { trees = 10, max_depth = 2 }

[scans.photo]
model = "svm"
images = "sample/astronaut.png"
truth = "sample/astronaut.csv"
step = 8
"#;

/// The model of [`STUDY`] that is searched, once it has run.
pub const SVM: &str = "out/models/svm.ocellus";

pub struct Project(TempDir);

impl Project {
    /// `pipeline` is saved as `study.toml`.
    pub fn new(pipeline: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.ok("init");
        project.write("study.toml", pipeline);
        project
    }

    /// [`STUDY`], with the sample's pictures unpacked into `faces`.
    pub fn unpacked() -> Self {
        let project = Self::new(&STUDY.replace("sample/faces.zip", "faces"));
        let zip = Source::open(&project.path("sample/faces.zip")).unwrap();
        zip.pictures()
            .iter()
            .for_each(|path| project.write(&format!("faces/{path}"), zip.read(path).unwrap()));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        ocellus::artifact::write_atomically(&self.path(name), content.as_ref()).unwrap();
    }

    pub fn draw(&self, name: &str, side: usize, pixel: impl FnMut(usize) -> u8) {
        self.write(
            name,
            encode_png(&Picture::from_bytes(Shape::gray(side, side), (0..side * side).map(pixel).collect())),
        );
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn edit(&self, from: &str, to: &str) {
        let text = self.read("study.toml");
        assert!(text.contains(from), "{from}");
        self.write("study.toml", text.replace(from, to));
    }

    /// The files below a folder, in order.
    pub fn files(&self, folder: &str) -> Vec<PathBuf> {
        let entries = WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
    }

    /// The program with these words, which spaces separate.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ocellus"));
        command.args(words.split(' ')).current_dir(&self.0);
        // No test downloads anything, or finds what this machine has downloaded.
        command.env("HF_HUB_OFFLINE", "1").env("HF_HUB_CACHE", self.path("hub"));
        command
    }

    /// The standard output of a command that has to succeed.
    pub fn ok(&self, words: &str) -> String {
        self.ends_with(0, words).0
    }

    /// The standard error of a command that has to fail.
    pub fn fails(&self, words: &str) -> String {
        self.ends_with(1, words).1
    }

    pub fn ends_with(&self, code: i32, words: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{words}: {stderr}");
        (stdout, stderr)
    }

    /// Runs the parts of a stage of `study.toml` one by one, and counts them.
    pub fn run_parts(&self, stage: &str) -> u64 {
        let plan: Value = serde_json::from_str(&self.ok("plan study.toml --format json")).unwrap();
        let planned = plan["stages"].as_array().unwrap().iter().find(|it| it["name"] == stage);
        let parts = planned.unwrap()["parts"].as_u64().unwrap();
        (0..parts).for_each(|part| {
            drop(self.ok(&format!("run study.toml --out out --stage {stage} --part {part}")))
        });
        parts
    }

    /// Runs `study.toml` into `out`, and names the stages that were computed.
    pub fn run(&self, options: &str) -> Vec<String> {
        self.ok(format!("run study.toml --out out {options}").trim());
        let stages = self.json("out/run.json")["stages"].take();
        let computed = stages.as_array().unwrap().iter().filter(|stage| stage["cached"] == false);
        computed.map(|stage| stage["name"].as_str().unwrap().to_owned()).collect()
    }
}

/// A path in the repository.
pub fn repository(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}
