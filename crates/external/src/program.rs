//! Running one outside program on a folder of files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ndarray::Array2;
use ndarray_npy::{ReadNpyError, WriteNpyExt, read_npy, write_npy};
use ocellus_core::{At, Digest, Error, LearningError, Params, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tempfile::TempDir;

/// An outside command. Any further settings are passed on to it.
#[derive(Clone, Deserialize, JsonSchema)]
pub struct Settings {
    /// The program and its arguments. No shell reads them.
    run: Vec<String>,
    /// The files that the result depends on, such as the script. A change in one reruns the command.
    #[serde(default)]
    files: Vec<PathBuf>,
    #[serde(flatten)]
    own: Map<String, Value>,
}

#[derive(Clone)]
pub struct Program {
    settings: Settings,
    folder: PathBuf,
}

/// One call of a program, with the temporary folder that holds its inputs and outputs.
pub struct Call<'a> {
    program: &'a Program,
    exchange: TempDir,
}

impl Program {
    pub fn new(settings: &Params, folder: &Path) -> Result<Self> {
        let settings: Settings = settings.parse()?;
        Error::require(!settings.run.is_empty(), "run", "a list such as [\"python3\", \"script.py\"]")?;
        Ok(Self { settings, folder: Path::new(".").join(folder) })
    }

    /// Of the declared files, and of any that the command line itself names.
    pub fn digest_of_files(&self) -> Result<Digest> {
        let named = self.settings.run.iter().map(|word| self.folder.join(word)).filter(|path| path.is_file());
        let paths = self.settings.files.iter().map(|file| self.folder.join(file)).chain(named);
        let digests = paths.map(|path| fs::read(&path).at(path.display()).map(|bytes| Digest::of(&bytes)));
        let digests = digests.collect::<Result<Vec<_>>>().map_err(|error| {
            error.under("files").remedy("name files that exist, relative to the pipeline file")
        })?;
        Ok(Digest::of_value(&digests))
    }

    pub fn call(&self) -> Result<Call<'_>> {
        let call = Call { program: self, exchange: tempfile::tempdir().at("a temporary folder")? };
        call.write("params.json", Value::from(self.settings.own.clone()).to_string().as_bytes())?;
        Ok(call)
    }
}

impl Call<'_> {
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        fs::write(self.path(name), bytes).at(self.path(name).display())
    }

    pub fn write_array(&self, name: &str, array: &impl WriteNpyExt) -> Result<()> {
        write_npy(self.path(name), array).at(self.path(name).display())
    }

    /// Runs the command with two more arguments: `action` and the folder.
    pub fn run(&self, action: &str) -> Result<()> {
        let Program { settings: Settings { run, .. }, folder } = self.program;
        let local = std::path::absolute(folder.join(&run[0])).ok().filter(|path| path.is_file());
        let mut command = Command::new(local.unwrap_or_else(|| run[0].clone().into()));
        command.args(&run[1..]).arg(action).arg(self.exchange.path());
        command.current_dir(folder).stdin(Stdio::null());
        let unstarted = |detail| LearningError::CommandNotStarted { command: run.join(" "), detail };
        let output = command.output().map_err(|error| unstarted(error.to_string()))?;
        let (status, stderr) =
            (output.status.to_string(), String::from_utf8_lossy_owned(output.stderr).trim_end().into());
        let failed = LearningError::CommandFailed { command: run.join(" "), status, stderr };
        Ok(output.status.success().ok_or(failed)?)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        fs::read(self.path(name)).map_err(|error| self.unusable(name, error.to_string(), "that file".into()))
    }

    /// A table of finite numbers with `rows` rows and, if given, `columns` columns.
    pub fn read_table(&self, name: &str, rows: usize, columns: Option<usize>) -> Result<Array2<f32>> {
        let table = match read_npy::<_, Array2<f32>>(self.path(name)) {
            Err(ReadNpyError::WrongDescriptor(_)) => {
                read_npy(self.path(name)).map(|table: Array2<f64>| table.mapv(|value| value as f32))
            }
            read => read,
        };
        let expected = format!("{rows} x {}", columns.map_or("n".into(), |columns| columns.to_string()));
        let fault = match table {
            Err(error) => error.to_string(),
            Ok(table) if table.dim() != (rows, columns.unwrap_or(table.ncols().max(1))) => {
                format!("it is {} x {}", table.nrows(), table.ncols())
            }
            Ok(table) if !table.iter().all(|value| value.is_finite()) => "it holds NaN or infinity".into(),
            Ok(table) => return Ok(table.as_standard_layout().into_owned()),
        };
        Err(self.unusable(name, fault, format!("{expected} finite numbers as float32 or float64")))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.exchange.path().join(name)
    }

    fn unusable(&self, file: &str, detail: String, wanted: String) -> Error {
        let command = self.program.settings.run.join(" ");
        LearningError::CommandOutput { command, file: file.into(), detail, wanted }.into()
    }
}
