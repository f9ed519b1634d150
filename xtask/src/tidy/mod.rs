//! Holds the code to the boundaries that `docs/architecture.md` draws.

mod layers;
mod modules;

use anyhow::{Result, ensure};
use cargo_metadata::MetadataCommand;

pub fn check() -> Result<()> {
    let metadata = MetadataCommand::new().exec()?;
    let mut faults = layers::faults(&metadata);
    for target in metadata.workspace_packages().iter().flat_map(|package| &package.targets) {
        faults.extend(modules::cycles(target.src_path.as_ref())?);
    }
    ensure!(faults.is_empty(), "{}\nSee docs/architecture.md.", faults.join("\n"));
    Ok(())
}
