//! Holds the crates to the boundaries that `docs/architecture.md` draws.

use anyhow::{Result, ensure};
use cargo_metadata::{DependencyKind, MetadataCommand};

const FOUNDATION: [&str; 3] = ["core", "math", "artifact"];

/// The crates that a crate may depend on; `None` for one that has no place yet.
fn allowed(name: &str) -> Option<Vec<&'static str>> {
    let besides_foundation: &[&str] = match name {
        "core" | "math" => return Some(Vec::new()),
        "artifact" | "conformance" | "search" | "report" => return Some(vec!["core"]),
        "data" | "features" | "tree" | "svm" | "logistic" | "external" | "embedding" => &[],
        "adaboost" | "boosting" | "forest" | "cascade" => &["tree"],
        "classifier" => &["data"],
        "detect" => &["data", "classifier"],
        "recipes" => &["data", "search"],
        "pipeline" => &["data", "classifier", "search", "detect", "report"],
        _ => return None,
    };
    Some([&FOUNDATION, besides_foundation].concat())
}

pub fn check() -> Result<()> {
    let mut faults = Vec::new();
    for package in MetadataCommand::new().no_deps().exec()?.packages {
        let is_published = package.publish.is_none();
        let name = package.name.strip_prefix("ocellus-").filter(|_| is_published);
        for dependency in package.dependencies.iter().filter(|used| used.kind != DependencyKind::Development)
        {
            let is_allowed = match (name, dependency.name.strip_prefix("ocellus-")) {
                (Some(name), Some(used)) => allowed(name).is_some_and(|allowed| allowed.contains(&used)),
                _ if dependency.name == "bincode" => name == Some("artifact"),
                _ => name.is_none() || dependency.name != "ocellus",
            };
            faults.extend(
                (!is_allowed).then(|| format!("{} may not depend on {}", package.name, dependency.name)),
            );
        }
    }
    ensure!(faults.is_empty(), "{}\nSee docs/architecture.md.", faults.join("\n"));
    Ok(())
}
