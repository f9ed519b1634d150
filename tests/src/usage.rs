//! The command line's usage.

use crate::project::Project;

#[test]
fn the_exit_status_tells_done_from_failed_from_misused() {
    let project = Project::new("");
    project.ends_with(0, "completions bash");
    project.ends_with(1, "inspect no-such-file");
    project.ends_with(2, "predict");
    project.ends_with(2, "run pipeline.toml --threads 0");
}
