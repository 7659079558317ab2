//! Carries the ranks' messages over MPI.

use std::io::Write;
use std::sync::Arc;

use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};

use crate::backend::network::{Network, Transport};
use crate::{Error, Result};

/// MPI counts bytes in 31 bits. A message goes in pieces of this size, and ends with a shorter one.
const PIECE: usize = 1 << 30;

struct Mpi;

impl Transport for Mpi {
    fn place(&self) -> [usize; 2] {
        let world = SimpleCommunicator::world();
        [world.rank() as usize, world.size() as usize]
    }

    fn exchange(&self, outgoing: &[(usize, Vec<u8>)], sources: &[usize]) -> Vec<Vec<u8>> {
        let world = SimpleCommunicator::world();
        let receive = |&rank: &usize| {
            let peer = world.process_at_rank(rank as i32);
            let mut bytes = peer.receive_vec::<u8>().0;
            let mut last = bytes.len();
            while last == PIECE {
                let piece = peer.receive_vec::<u8>().0;
                last = piece.len();
                bytes.extend(piece);
            }
            bytes
        };
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (rank, bytes) in outgoing {
                for start in (0..=bytes.len()).step_by(PIECE) {
                    let piece = &bytes[start..bytes.len().min(start + PIECE)];
                    requests.push(world.process_at_rank(*rank as i32).immediate_send(scope, piece));
                }
            }
            let received = sources.iter().map(receive).collect();
            requests.into_iter().for_each(|request| request.wait_without_status());
            received
        })
    }

    fn abort(&self, problem: &str) -> ! {
        writeln!(std::io::stderr(), "error: {problem}").ok();
        SimpleCommunicator::world().abort(1)
    }
}

/// Starts MPI, calls `work` on this rank, and ends MPI. A panic ends every rank.
pub fn with_mpi<T>(work: impl FnOnce(&Arc<Network>) -> T) -> Result<T> {
    // A thread of the back end's pool makes the calls of an epoch, while this one waits.
    let started = mpi::initialize_with_threading(Threading::Serialized);
    let Some((_universe, Threading::Serialized | Threading::Multiple)) = started else {
        return Err(Error::device(
            "this MPI library allows no threads; use one with MPI_THREAD_SERIALIZED",
        ));
    };
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        Mpi.abort("a rank has met a fault of coulee's own; report this, with the scene");
    }));
    let node = mpi::environment::processor_name().unwrap_or_default();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let cores =
        status.lines().find(|line| line.starts_with("Cpus_allowed_list")).unwrap_or_default();
    Ok(work(&Arc::new(Network::new(Box::new(Mpi), node, cores.into()))))
}
