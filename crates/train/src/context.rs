//! What every task works with besides its data.

use ocellus_artifact::Cache;
use ocellus_core::Registry;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub registry: &'a Registry,
    pub cache: &'a dyn Cache,
    pub seed: u64,
    /// The bytes that learning may use.
    pub budget: usize,
}

/// Three quarters of what the machine, or the process's control group, has.
pub fn default_budget() -> usize {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let Ok(system) = system else { return usize::MAX };
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    usize::try_from(system.total_memory().min(limit) / 4 * 3).unwrap_or(usize::MAX)
}
