//! Installed copies of the program and of the Python package, run outside the checkout.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, number};

const CARGO: &str = env!("CARGO");

/// `cargo install --git`, from the last commit.
pub fn from_git(rig: &Rig) -> Figures {
    let (desk, shell) = prepare(rig)?;
    let url = format!("file://{}", rig.root.display());
    cmd!(shell, "{CARGO} install --quiet --locked --root . --git {url} ocellus").run()?;
    main_job(&desk, &shell)
}

/// The crates as `cargo package` makes them, unpacked side by side in place of a registry.
pub fn from_packages(rig: &Rig) -> Figures {
    let (desk, shell) = prepare(rig)?;
    let (manifest, folder) = (rig.root.join("Cargo.toml"), desk.path("packaged"));
    let unpublished = ["xtask", "ocellus-bench", "ocellus-python"].map(|name| format!("--exclude={name}"));
    let package =
        cmd!(shell, "{CARGO} package --quiet --workspace {unpublished...} --no-verify --allow-dirty");
    package.arg("--manifest-path").arg(manifest).env("CARGO_TARGET_DIR", &folder).run()?;

    let mut install = cmd!(shell, "{CARGO} install --quiet --root .");
    for file in shell.read_dir(folder.join("package"))?.iter().filter(|file| file.is_file()) {
        cmd!(shell, "tar xzf {file}").quiet().run()?;
        let unpacked = desk.path(&file.file_stem().unwrap_or_default().to_string_lossy());
        install = match name_of(file)? {
            "ocellus" => install.arg("--path").arg(unpacked),
            name => install.arg(format!("--config=patch.crates-io.{name}.path={unpacked:?}")),
        };
    }
    install.quiet().run()?;
    main_job(&desk, &shell)
}

/// `pip install` in a fresh environment. It brings the command as well as the package.
pub fn with_pip(rig: &Rig, requirement: &OsStr) -> Figures {
    const SCRIPT: &str = "
import ocellus
predictions = ocellus.train('sample/faces.zip').predict('sample/faces.zip')
print(sum(f'/{it.label}/' in path for path, it in zip(predictions.paths, predictions)) / len(predictions))";
    let (desk, shell) = prepare(rig)?;
    cmd!(shell, "python3 -m venv .").run()?;
    let python = desk.path("bin/python");
    cmd!(shell, "{python} -m pip install --quiet {requirement}").run()?;
    let mut figures = main_job(&desk, &shell)?;
    let right = cmd!(shell, "{python} -c {SCRIPT}").quiet().read()?.parse()?;
    figures.push(Figure::at_least("share of the sample labelled right from Python", right, 0.9));
    Ok(figures)
}

fn name_of(package: &Path) -> Result<&str> {
    let name = package.file_stem().and_then(|stem| stem.to_str()?.rsplit_once('-'));
    Ok(name.context("a package is named NAME-VERSION.crate")?.0)
}

/// The checkout's build folder spares compiling every dependency again.
fn prepare(rig: &Rig) -> Result<(Desk<'_>, Shell)> {
    let (desk, shell) = (rig.desk()?, Shell::new()?);
    shell.change_dir(desk.path(""));
    shell.set_var("CARGO_TARGET_DIR", rig.root.join("target/install"));
    Ok((desk, shell))
}

fn main_job(desk: &Desk, shell: &Shell) -> Figures {
    let program = desk.path("bin/ocellus");
    for words in [
        "init",
        "run pipeline.toml",
        "train sample/faces.zip --out out",
        "predict out/model.ocellus sample/faces.zip",
    ] {
        cmd!(shell, "{program}").args(words.split(' ')).quiet().ignore_stderr().read()?;
    }
    let results = desk.results()?;
    let chosen = &results["models"][results["chosen"].as_str().context("no model was chosen")?];
    Ok(vec![Figure::at_least("test accuracy on the sample", number(chosen, "/test/accuracy")?, 0.9)])
}
