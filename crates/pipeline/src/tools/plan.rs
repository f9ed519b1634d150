//! Which stages a run would compute, and why.

use std::fmt;
use std::time::Instant;

use itertools::Itertools;
use ocellus_core::Result;
use serde::Serialize;

use super::resources::{self, Resources};
use crate::graph::Stage;
use crate::history::History;
use crate::run::Run;
use crate::{Pipeline, Store, parts};

#[derive(Serialize)]
pub struct Plan {
    pub stages: Vec<PlannedStage>,
}

#[derive(Serialize)]
pub struct PlannedStage {
    pub name: String,
    pub cached: bool,
    /// Why it will run; empty if it will not.
    pub reasons: Vec<String>,
    pub needs: Vec<String>,
    pub key: String,
    /// How many parts of a search or of a network's pass can run side by side; 0 for other stages.
    pub parts: usize,
    /// For its own job, and for that of each part.
    #[serde(skip)]
    pub(super) resources: [Resources; 2],
}

impl Pipeline {
    /// Reads the data, and changes nothing.
    pub fn plan(&self) -> Result<Plan> {
        let store = Store::read_only(&self.options.store);
        let inputs = self.inputs(&store)?;
        let run = Run::start(self, &inputs, &store, Instant::now())?;
        let history = History::of(&run);
        let plan = |(name, stage): (&String, &Stage)| {
            let cached = run.is_stored(&stage.id);
            let reasons = if cached { Vec::new() } else { history.reasons(&run, stage) };
            let parts = parts::count(&run, &stage.id)?;
            let resources = resources::of(&run, &stage.id, parts)?;
            let (name, needs, key) = (name.clone(), stage.needs.clone(), stage.key.to_string());
            Ok(PlannedStage { name, cached, reasons, needs, key, parts, resources })
        };
        Ok(Plan { stages: run.graph.0.iter().map(plan).collect::<Result<_>>()? })
    }
}

impl Plan {
    /// A flowchart in which the stages that will run stand out.
    pub fn to_mermaid(&self) -> String {
        let node =
            |name: &String| self.stages.iter().position(|stage| stage.name == *name).unwrap_or_default();
        let mut chart = String::from("flowchart LR\n    classDef cached fill:#eee,stroke:#bbb,color:#666\n");
        for (index, stage) in self.stages.iter().enumerate() {
            let escape = |c: char| match c {
                c if c.is_alphanumeric() || ":-_. ".contains(c) => c.to_string(),
                c => format!("#{};", u32::from(c)),
            };
            let (label, class) =
                (stage.name.chars().map(escape).join(""), if stage.cached { ":::cached" } else { "" });
            chart += &format!("    s{index}[\"{label}\"]{class}\n");
            chart.extend(stage.needs.iter().map(|need| format!("    s{} --> s{index}\n", node(need))));
        }
        chart
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.stages.iter().map(|stage| stage.name.chars().count()).max().unwrap_or(0);
        self.stages.iter().try_for_each(|stage| match stage.cached {
            true => writeln!(f, "{:width$}  cached", stage.name),
            false => writeln!(f, "{:width$}  will run: {}", stage.name, stage.reasons.join("; ")),
        })
    }
}
