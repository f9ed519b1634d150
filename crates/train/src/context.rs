//! What every task works with besides its data.

use ocellus_artifact::Cache;
use ocellus_core::Registry;
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub registry: &'a Registry,
    pub cache: &'a dyn Cache,
    pub seed: u64,
    /// The bytes that learning may use.
    pub budget: usize,
}

/// Three quarters of what the machine, or the control group of this process, has.
pub fn default_budget() -> usize {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let Ok(mut system) = system else { return usize::MAX };
    // A cluster's job has a group of its own, and the root group knows nothing of that one's limit.
    let own = sysinfo::get_current_pid().ok().and_then(|id| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[id]),
            false,
            ProcessRefreshKind::nothing(),
        );
        system.process(id)?.cgroup_limits()
    });
    let limit = own.or_else(|| system.cgroup_limits()).map_or(u64::MAX, |limits| limits.total_memory);
    usize::try_from(system.total_memory().min(limit) / 4 * 3).unwrap_or(usize::MAX)
}
