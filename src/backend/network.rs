//! Messages between the ranks of a run, and the collective operations that are built on them.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Carries messages, in order, between any two ranks. It ends the run if it fails.
pub trait Transport: Send + Sync {
    /// This rank's number, and the number of ranks.
    fn place(&self) -> [usize; 2];
    /// Sends each of `outgoing` to its rank, and returns one message from each of `sources`.
    fn exchange(&self, outgoing: &[(usize, Vec<u8>)], sources: &[usize]) -> Vec<Vec<u8>>;
    /// Reports an error, and ends every rank, wherever it may be waiting.
    fn abort(&self, problem: &str) -> !;
}

/// The rank that runs the time loop and writes the results.
pub const LEADER: usize = 0;

pub struct Network {
    transport: Box<dyn Transport>,
    pub rank: usize,
    pub ranks: usize,
    /// This rank's number among those on its node, and their count.
    pub on_node: [usize; 2],
    /// The ranks that may run on the same cores as this one, itself included.
    on_cores: usize,
    /// The messages sent so far, and their bytes.
    sent: [AtomicU64; 2],
}

impl Network {
    /// All ranks must call this together. `node` names the machine, and `cores` those of its cores
    /// that this rank may use.
    pub fn new(transport: Box<dyn Transport>, node: String, cores: String) -> Self {
        let [rank, ranks] = transport.place();
        let sent = Default::default();
        let network = Self { transport, rank, ranks, on_node: [0, 1], on_cores: 1, sent };
        let own = (node, cores);
        let all = network.reduce(vec![own.clone()], |all, more| all.extend(more));
        let neighbours = |among: &[(String, _)]| among.iter().filter(|it| it.0 == own.0).count();
        Self {
            on_node: [neighbours(&all[..rank]), neighbours(&all)],
            on_cores: all.iter().filter(|&it| *it == own).count(),
            ..network
        }
    }

    /// Sends bytes, and returns a message from each of `sources`.
    pub fn exchange(&self, outgoing: &[(usize, Vec<u8>)], sources: &[usize]) -> Vec<Vec<u8>> {
        self.sent[0].fetch_add(outgoing.len() as u64, Relaxed);
        self.sent[1].fetch_add(outgoing.iter().map(|it| it.1.len() as u64).sum(), Relaxed);
        self.transport.exchange(outgoing, sources)
    }

    /// Sends a value to each of `peers`, and returns one from each.
    pub fn swap<T: Serialize + DeserializeOwned>(
        &self,
        peers: &[usize],
        mut value_for: impl FnMut(usize) -> T,
    ) -> Vec<T> {
        let outgoing: Vec<_> = peers.iter().map(|&it| (it, self.encode(&value_for(it)))).collect();
        self.exchange(&outgoing, peers).iter().map(|bytes| self.decode(bytes)).collect()
    }

    pub fn send(&self, rank: usize, value: &impl Serialize) {
        self.exchange(&[(rank, self.encode(value))], &[]);
    }

    pub fn receive<T: DeserializeOwned>(&self, rank: usize) -> T {
        self.decode(&self.exchange(&[], &[rank])[0])
    }

    /// Folds the values of all ranks in the order of the ranks, and gives each the same result. The
    /// tree is fixed, so the rounding is too, which MPI's own reductions do not promise.
    pub fn reduce<T: Serialize + DeserializeOwned>(&self, own: T, fold: impl Fn(&mut T, T)) -> T {
        let span = (self.rank | self.ranks.next_power_of_two()).trailing_zeros();
        let children =
            (0..span).map(|level| self.rank + (1 << level)).filter(|&it| it < self.ranks);
        let mut total = own;
        children.clone().for_each(|child| fold(&mut total, self.receive(child)));
        if self.rank != LEADER {
            let parent = self.rank - (1 << span);
            self.send(parent, &total);
            total = self.receive(parent);
        }
        children.rev().for_each(|child| self.send(child, &total));
        total
    }

    pub fn any(&self, holds: bool) -> bool {
        self.reduce(holds, |total, other| *total |= other)
    }

    /// Replaces each value by its sum over the ranks.
    pub fn sum(&self, values: &mut [f64]) {
        let add = |total: &mut Vec<f64>, other: Vec<f64>| {
            total.iter_mut().zip(other).for_each(|(total, other)| *total += other);
        };
        values.copy_from_slice(&self.reduce(values.to_vec(), add));
    }

    /// The threads of this rank: those `asked` for, or for zero its share of its cores.
    pub fn threads(&self, asked: usize) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if asked > 0 { asked } else { (cores / self.on_cores).max(1) }
    }

    /// The messages that this rank has sent, and their bytes.
    pub fn sent(&self) -> [u64; 2] {
        [0, 1].map(|index| self.sent[index].load(Relaxed))
    }

    /// Ends all ranks after an error that the others cannot be told of, since they may be waiting.
    pub fn abort(&self, problem: impl fmt::Display) -> ! {
        self.transport.abort(&format!("on rank {} of {}: {problem}", self.rank, self.ranks))
    }

    fn encode(&self, value: &impl Serialize) -> Vec<u8> {
        postcard::to_allocvec(value).unwrap_or_else(|cause| self.abort(cause))
    }

    fn decode<T: DeserializeOwned>(&self, bytes: &[u8]) -> T {
        postcard::from_bytes(bytes).unwrap_or_else(|cause| {
            self.abort(format!(
                "a message is unreadable ({cause}); run the same build on every rank"
            ))
        })
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "rank {} of {}", self.rank, self.ranks)
    }
}
