//! The peers, each set in a Python environment of its own.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::rig::Rig;

/// Settings that would hold a peer's BLAS below what the processor can do.
const HANDICAPS: [&str; 2] = ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"];

impl Rig {
    /// Runs a script of `bench/peers`, which may import the reference scripts, and reads the JSON that it
    /// prints last. `environment` names a list of packages, `bench/peers/NAME.txt`.
    pub fn peer(&self, environment: &str, script: &str, arguments: &[&str]) -> Result<Value> {
        let (python, script) =
            (self.environment(environment)?.join("python"), self.root.join("bench/peers").join(script));
        let shell = Shell::new()?;
        let command = cmd!(shell, "{python} -B {script} {arguments...}").env("PYTHONPATH", &self.reference);
        let printed = HANDICAPS.iter().fold(command, |command, name| command.env_remove(name)).read()?;
        serde_json::from_str(printed.lines().last().unwrap_or_default()).context("the peer printed no JSON")
    }

    /// Puts the Python package into the environment `package`, in place of any earlier build.
    pub fn install_wheel(&self) -> Result<()> {
        let (shell, programs, wheel) = (Shell::new()?, self.environment("package")?, self.wheel()?);
        let install =
            cmd!(shell, "{programs}/python -m pip install --quiet --force-reinstall --no-deps {wheel}");
        Ok(install.quiet().run()?)
    }

    /// The wheel that was given, or else one of the checkout as it is now.
    pub fn wheel(&self) -> Result<PathBuf> {
        if let Some(wheel) = &self.wheel {
            return Ok(wheel.clone());
        }
        let (shell, folder, source) =
            (Shell::new()?, self.peers.join("wheel"), self.root.join("crates/python"));
        shell.remove_path(&folder)?;
        cmd!(shell, "python3 -m pip wheel --quiet --no-deps --wheel-dir {folder} {source}").quiet().run()?;
        shell.read_dir(folder)?.pop().context("pip built no wheel")
    }

    /// The folder of an environment's programs. It is set up if its list of packages is new: from
    /// conda-forge if its name ends in `.conda`, else from PyPI.
    pub fn environment(&self, name: &str) -> Result<PathBuf> {
        let (folder, list) = (self.peers.join(name), self.root.join(format!("bench/peers/{name}.txt")));
        let (programs, installed) = (folder.join("bin"), folder.join("installed.txt"));
        if fs::read(&installed).ok() != Some(fs::read(&list)?) {
            let shell = Shell::new()?;
            if name.ends_with(".conda") {
                let create = cmd!(shell, "micromamba create --quiet --yes --channel conda-forge");
                create.arg("--prefix").arg(&folder).arg("--file").arg(&list).run()?;
            } else {
                cmd!(shell, "python3 -m venv {folder}").run()?;
                cmd!(shell, "{programs}/python -m pip install --quiet --requirement {list}").run()?;
            }
            fs::copy(list, installed)?;
        }
        Ok(programs)
    }
}
