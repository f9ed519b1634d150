//! Which crates may depend on which.

use cargo_metadata::{DependencyKind, Metadata, Package};

/// From the ground up. A crate depends only on its own layer and those below.
const LAYERS: [&str; 7] = [
    "core math artifact",
    "picture video dataset annotations hub",
    "features network backprop neighbours embedding external classifier detect anomaly \
     tree logistic svm adaboost boosting forest cascade",
    "runtime onnx",
    "train search metrics conformance",
    "recipes pipeline store report",
    "ocellus python",
];
/// Only `runtime` and the faces name these; all others find them in a registry.
const METHODS: &str = "features embedding logistic svm adaboost boosting forest cascade";
/// What using a model does without, at any depth.
const NOT_IN_RUNTIME: &str = "clap zip ureq toml toml_edit plotters dataset annotations hub";

pub fn faults(metadata: &Metadata) -> Vec<String> {
    let ours = metadata.workspace_packages().into_iter().filter(|package| package.publish.is_none());
    let layer = |name: &str| LAYERS.iter().position(|layer| lists(layer, name));
    let mut faults = Vec::new();
    for package in ours.clone() {
        let name = &package.name;
        faults.extend(layer(name).is_none().then(|| format!("{name} is in no layer")));
        let is_refused = |used: &&str| {
            layer(used) > layer(name)
                || (lists(METHODS, used) && !lists("runtime ocellus python", name))
                || (*used == "bincode" && !lists("artifact", name))
        };
        faults
            .extend(needs(package).filter(is_refused).map(|used| format!("{name} may not depend on {used}")));
    }
    let mut beneath = vec!["ocellus-runtime"];
    while let Some(name) = beneath.pop() {
        faults.extend(lists(NOT_IN_RUNTIME, name).then(|| format!("the runtime may not need {name}")));
        beneath.extend(ours.clone().filter(|package| package.name == name).flat_map(needs));
    }
    faults
}

fn needs(package: &Package) -> impl Iterator<Item = &str> {
    let needed = package.dependencies.iter().filter(|used| used.kind != DependencyKind::Development);
    needed.map(|used| &*used.name)
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name.trim_prefix("ocellus-"))
}
