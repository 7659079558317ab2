//! Notices that a launcher has started the program on several ranks.

use std::sync::Arc;

use super::terminal::Exit;
use crate::Result;
use crate::backend::network::Network;

/// The variables in which Open MPI, MPICH and `srun` give the number of tasks, and a task's own.
const LAUNCHERS: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"],
    ["PMI_SIZE", "PMI_RANK"],
    ["SLURM_STEP_NUM_TASKS", "SLURM_PROCID"],
];
/// With this variable set, each task is a run of its own.
const ALONE: &str = "COULEE_ALONE";

/// The number of tasks that were started together, and this one's.
fn tasks() -> Option<[u32; 2]> {
    let number = |name: &str| std::env::var(name).ok()?.trim().parse().ok();
    let found = LAUNCHERS.iter().find_map(|[tasks, own]| Some([number(tasks)?, number(own)?]));
    found.filter(|[tasks, _]| *tasks > 1 && std::env::var_os(ALONE).is_none())
}

/// Calls `lead` on the first rank, and gives it the network if there are others, which serve it.
pub fn launch(lead: impl FnOnce(Option<&Arc<Network>>) -> Result<Exit>) -> Result<Exit> {
    match tasks() {
        Some(tasks) => on_ranks(tasks, lead),
        None => lead(None),
    }
}

#[cfg(feature = "mpi")]
fn on_ranks(
    [tasks, task]: [u32; 2],
    lead: impl FnOnce(Option<&Arc<Network>>) -> Result<Exit>,
) -> Result<Exit> {
    use crate::backend::network::LEADER;
    use crate::backend::{Interrupt, ranks};

    ranks::mpi::with_mpi(|network| {
        if network.ranks == 1 {
            let problem = "its MPI library does not see the others; use that library's own launcher, or `srun --mpi=pmix`";
            return refuse([tasks, task], problem);
        }
        if network.rank != LEADER {
            let interrupt = Interrupt::default();
            super::signals::listen(interrupt.clone());
            ranks::serve(network, &interrupt);
            return Ok(Exit::Done);
        }
        let ended = lead(Some(network));
        ranks::dismiss(network);
        ended
    })?
}

#[cfg(not(feature = "mpi"))]
fn on_ranks(
    tasks: [u32; 2],
    _: impl FnOnce(Option<&Arc<Network>>) -> Result<Exit>,
) -> Result<Exit> {
    refuse(tasks, "this build has no MPI; build it with `--features mpi`")
}

/// Only the first task fails, since a launcher would end it before it could print.
fn refuse([tasks, task]: [u32; 2], problem: &str) -> Result<Exit> {
    if task > 0 {
        return Ok(Exit::Done);
    }
    Err(crate::Error::input(format!(
        "coulee was started as {tasks} tasks, but {problem}. For {tasks} separate runs, set {ALONE}=1"
    )))
}
