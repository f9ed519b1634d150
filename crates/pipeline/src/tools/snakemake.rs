//! The stage graph as a Snakemake workflow. Results pass through the store; Snakemake sees only markers.

use std::path::Path;

use itertools::Itertools;
use ocellus_core::{At, Result};
use serde_json::json;

use super::resources::Resources;
use crate::Pipeline;

/// What each thread adds to a job's memory.
const THREAD_MEBIBYTES: usize = 160;

const PREAMBLE: &str = "\
# Written by `ocellus plan --format snakemake`. Write it again when the pipeline or its data change.
# The program, the data, the store and the working folder must have the same paths on every node.
# `mem_mb` and `runtime` (in minutes) are generous estimates, which `--set-resources` overrides.

THREADS = int(config.get(\"threads\", 1))
";

impl Pipeline {
    /// A Snakefile whose jobs call `program`.
    pub fn to_snakemake(&self, program: &Path) -> Result<String> {
        let plan = self.plan()?;
        let command = self.command_line(program)?;
        let marker = |key: &str| format!(".snakemake/ocellus/{key}");
        let marker_of =
            |name: &String| plan.stages.iter().find(|stage| stage.name == *name).map(|s| marker(&s.key));
        let mut rules = vec![PREAMBLE.to_owned()];
        // The first rule is Snakemake's target, so the stages go in backwards.
        for (index, stage) in plan.stages.iter().enumerate().rev() {
            let name = format!("s{index}_{}", stage.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
            let needs = stage.needs.iter().filter_map(marker_of).unique().collect_vec();
            let [whole, each] = stage.resources;
            if index + 1 == plan.stages.len() {
                rules.push(rule("report", &needs, None, &command, whole));
                continue;
            }
            if plan.stages[..index].iter().any(|earlier| earlier.key == stage.key) {
                continue;
            }
            let option = format!("--stage={}", stage.name);
            let alone = format!("{command} {}", shlex::try_quote(&option).at(&stage.name)?);
            let parts = (0..stage.parts).map(|part| format!("{}-{part}", marker(&stage.key))).collect_vec();
            rules.push(rule(&name, &[&needs[..], &parts].concat(), Some(&marker(&stage.key)), &alone, whole));
            rules.extend(parts.iter().enumerate().map(|(part, output)| {
                rule(
                    &format!("{name}_part_{part}"),
                    &needs,
                    Some(output),
                    &format!("{alone} --part {part}"),
                    each,
                )
            }));
        }
        Ok(rules.join("\n"))
    }

    fn command_line(&self, program: &Path) -> Result<String> {
        let (file, options) = self.invocation();
        let mut words = vec![program.display().to_string(), "run".into(), file.display().to_string()];
        let paths = [("data-dir", options.data_dir), ("out", options.out), ("store", Some(options.store))];
        words.extend(
            paths.iter().filter_map(|(flag, path)| Some(format!("--{flag}={}", path.as_ref()?.display()))),
        );
        words.extend(options.only.iter().map(|name| format!("--only={name}")));
        words.extend(options.set.iter().map(|assignment| format!("--set={assignment}")));
        words.extend(options.memory.map(|bytes| format!("--memory={bytes}")));
        shlex::try_join(words.iter().map(String::as_str)).at("the command line")
    }
}

/// A JSON string is a Python string. Behind a lambda, Snakemake does not read its braces as wildcards.
fn rule(name: &str, inputs: &[String], marker: Option<&str>, command: &str, resources: Resources) -> String {
    let Resources { mebibytes, minutes } = resources;
    let output = marker.map(|marker| format!("    output: touch({})\n", json!(marker))).unwrap_or_default();
    format!(
        "rule {name}:\n    input: {}\n{output}    params: command=lambda wildcards: {}\n    \
         threads: THREADS\n    \
         resources: mem_mb={mebibytes} + {THREAD_MEBIBYTES} * THREADS, runtime={minutes}\n    \
         shell: \"{{params.command}} --threads {{threads}}\"\n",
        json!(inputs),
        json!(command)
    )
}
