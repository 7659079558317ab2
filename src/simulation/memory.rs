//! Finds how much more memory this process may use.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// The address space that a thread takes before it stores anything: its stack, and glibc's arena.
#[cfg(unix)]
const THREAD_BYTES: u64 = 66 << 20;

/// The free memory in bytes, and what sets that limit. `threads` counts those yet to be started.
pub fn free_memory(threads: usize) -> (u64, &'static str) {
    let unknown = (u64::MAX, "free memory");
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let (Ok(mut system), Ok(id)) = (System::new_with_specifics(ram), sysinfo::get_current_pid())
    else {
        return unknown;
    };
    let sizes = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, sizes);
    let process = system.process(id);
    // A batch scheduler limits the job's own control group, and a container limits the root one.
    let groups = [process.and_then(sysinfo::Process::cgroup_limits), system.cgroup_limits()];
    // A control group's own figure for free memory counts reclaimable caches as used.
    let by_group = groups.into_iter().flatten().map(|limits| {
        (limits.total_memory.saturating_sub(limits.rss), "memory left in this job's control group")
    });
    let taken = process.map_or([0; 2], |it| [it.virtual_memory(), it.memory()]);
    let available = Some((system.available_memory(), unknown.1)).filter(|known| known.0 > 0);
    available.into_iter().chain(by_group).chain(by_ulimit(taken, threads)).min().unwrap_or(unknown)
}

#[cfg(unix)]
fn by_ulimit([mapped, resident]: [u64; 2], threads: usize) -> Vec<(u64, &'static str)> {
    use rlimit::Resource;
    let limits = [
        (Resource::AS, mapped + threads as u64 * THREAD_BYTES, "memory that `ulimit -v` leaves"),
        (Resource::DATA, resident, "memory that `ulimit -d` leaves"),
    ];
    let left = |(resource, taken, name): (Resource, u64, _)| {
        Some((resource.get_soft().ok()?.saturating_sub(taken), name))
    };
    limits.into_iter().filter_map(left).collect()
}

#[cfg(not(unix))]
fn by_ulimit(_: [u64; 2], _: usize) -> Vec<(u64, &'static str)> {
    Vec::new()
}
