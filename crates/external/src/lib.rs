//! A features step or a model that is another program, exchanging `.npy` files.
//!
//! Only a pipeline file can start a command. A model file that needs one is refused, whatever it names.

mod extractor;
mod family;
mod program;

use std::path::{Path, PathBuf};

use ocellus_core::{Component, Digest, LearningError, Params, Registry, Result};

use program::Program;

const NAME: &str = "command";
const VERSION: u32 = 1;

/// Adds the extractor and the family named `command`. With the `folder` of a pipeline file they run there;
/// without, they refuse to.
pub fn register(registry: Registry, folder: Option<&Path>) -> Registry {
    let commands = Commands { folder: folder.map(Path::to_owned) };
    registry.with_extractor(commands.clone()).with_family(commands)
}

#[derive(Clone)]
struct Commands {
    folder: Option<PathBuf>,
}

impl Commands {
    fn program(&self, settings: &Params) -> Result<Program> {
        let folder = self.folder.as_ref().ok_or(LearningError::CommandRefused)?;
        Program::new(settings, folder)
    }
}

impl Component for Commands {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schema(&self) -> schemars::Schema {
        schemars::schema_for!(program::Settings)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        self.program(settings).map(drop)
    }

    fn main_setting(&self) -> Option<&'static str> {
        Some("run")
    }

    fn inputs(&self, settings: &Params) -> Result<Option<Digest>> {
        self.program(settings)?.digest_of_files().map(Some)
    }
}
