//! Ranks that are threads of one process, so that tests need no MPI.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use super::leader::dismiss;
use super::region::serve;
use crate::backend::Interrupt;
use crate::backend::network::{Network, Transport};

/// A channel to each rank, and one from each.
struct Channels {
    rank: usize,
    senders: Vec<Sender<Vec<u8>>>,
    receivers: Mutex<Vec<Receiver<Vec<u8>>>>,
}

impl Transport for Channels {
    fn place(&self) -> [usize; 2] {
        [self.rank, self.senders.len()]
    }

    fn exchange(&self, outgoing: &[(usize, Vec<u8>)], sources: &[usize]) -> Vec<Vec<u8>> {
        let is_sent =
            outgoing.iter().all(|(rank, bytes)| self.senders[*rank].send(bytes.clone()).is_ok());
        let receivers = self.receivers.lock().ok().filter(|_| is_sent);
        let received =
            receivers.and_then(|all| sources.iter().map(|&it| all[it].recv().ok()).collect());
        received.unwrap_or_else(|| self.abort("another rank has ended"))
    }

    /// The channels close as the thread unwinds, which ends the others too.
    fn abort(&self, problem: &str) -> ! {
        panic!("{problem}")
    }
}

/// Calls `lead` on the first of so many ranks, while threads serve as the others.
pub fn on_threads<T>(ranks: usize, lead: impl FnOnce(&Arc<Network>) -> T) -> T {
    let mut senders = vec![Vec::new(); ranks];
    let mut from_all = || {
        senders
            .iter_mut()
            .map(|own| {
                let (sender, receiver) = channel();
                own.push(sender);
                receiver
            })
            .collect()
    };
    let receivers: Vec<Vec<_>> = (0..ranks).map(|_| from_all()).collect();
    let ends = senders.into_iter().zip(receivers).enumerate();
    let mut all =
        ends.map(|(rank, (senders, it))| Channels { rank, senders, receivers: Mutex::new(it) });
    let join = |channels| Arc::new(Network::new(Box::new(channels), String::new(), String::new()));
    std::thread::scope(|scope| {
        let own = all.next().expect("a run has a rank");
        all.for_each(|channels| {
            _ = scope.spawn(move || serve(&join(channels), &Interrupt::default()))
        });
        let network = join(own);
        let outcome = lead(&network);
        dismiss(&network);
        outcome
    })
}
