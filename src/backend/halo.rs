//! The grains that a rank shares with its neighbours in an epoch, and the merging of their motions.
//!
//! A pair is solved by the rank that owns its first end, which may hold the second as a *ghost*. A
//! grain and its ghosts are its *copies*. They split its mass by the rows that each has, as sub-bodies
//! do, and after each sweep they all take their mean motion, weighted by those shares.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::{Pod, cast_slice, pod_read_unaligned};

use super::interrupt::Interrupt;
use super::network::Network;
use crate::model::V3;
use crate::physics::dynamics::motion::Motion;
use crate::physics::joints::island::Since;

/// The copies that this rank shares with one other, in an order that both know.
#[derive(Debug, Default)]
pub struct Link {
    pub rank: usize,
    /// This rank's own grains, of which the other has ghosts.
    pub lent: Vec<usize>,
    /// The ghosts of the other's grains.
    pub borrowed: Vec<usize>,
}

/// A back end's slots, by the number of their copy.
pub trait Copies {
    /// Its `share` is the sum over all its rows on this rank.
    fn motion(&self, copy: usize) -> Motion<f64>;
    /// Sets the velocity, the spin and the inverse mass. Any sub-bodies follow.
    fn set_motion(&mut self, copy: usize, motion: Motion<f64>);
}

#[derive(Debug)]
pub struct Halo {
    pub network: Arc<Network>,
    /// Once it is raised on any rank, all stop after their step.
    pub interrupt: Interrupt,
    /// The copies that are this rank's own grains come first, and the ghosts follow.
    pub own: usize,
    pub ghosts: usize,
    links: Vec<Link>,
    split: Mutex<Split>,
}

/// How the copies share their masses in the present solve.
#[derive(Debug, Default)]
struct Split {
    /// Each copy's velocity and spin before any impulse, and its whole inverse mass.
    free: Vec<([f64; 6], f64)>,
    shares: Vec<f64>,
    /// The links of the ghosts that have rows, and the copies in those links. A sweep moves no others.
    links: Vec<Link>,
    linked: Vec<usize>,
    values: Vec<[f64; 6]>,
}

fn parts(Motion { velocity: v, spin: w, .. }: Motion<f64>) -> [f64; 6] {
    [v.x, v.y, v.z, w.x, w.y, w.z]
}

fn motion(parts: &[f64], inverse_mass: f64) -> Motion<f64> {
    let [velocity, spin] = [0, 3].map(|at| V3::new(parts[at], parts[at + 1], parts[at + 2]));
    Motion { velocity, inverse_mass, spin, share: 0.0 }
}

impl Split {
    fn inverse_mass(&self, copy: usize) -> f64 {
        let share = self.shares[copy];
        self.free[copy].1 / if share > 0.0 { share } else { 1.0 }
    }
}

impl Halo {
    pub fn new(
        network: Arc<Network>,
        interrupt: Interrupt,
        [own, ghosts]: [usize; 2],
        links: Vec<Link>,
    ) -> Self {
        Self { network, interrupt, own, ghosts, links, split: Mutex::default() }
    }

    pub fn copies(&self) -> usize {
        self.own + self.ghosts
    }

    /// Notes the copies' motions before any impulse is applied.
    pub fn begin(&self, copies: &dyn Copies) {
        let free = (0..self.copies()).map(|copy| copies.motion(copy));
        self.split().free = free.map(|it| (parts(it), it.inverse_mass)).collect();
    }

    /// Gives all copies of a grain one motion, after a pass over the rows.
    pub fn merge(&self, since: Since, copies: &mut dyn Copies) {
        let split = &mut *self.split();
        if let Since::Refresh = since {
            return self.split_masses(split, copies);
        }
        for &copy in &split.linked {
            split.values[copy] = parts(copies.motion(copy)).map(|part| part * split.shares[copy]);
        }
        self.gather(&split.links, &mut split.values, |_, _, _| ());
        self.scatter(&split.links, &mut split.values);
        for &copy in &split.linked {
            copies.set_motion(copy, motion(&split.values[copy], split.inverse_mass(copy)));
        }
    }

    /// Ends a solve: every ghost takes its grain's motion, and every copy its whole mass.
    pub fn finish(&self, copies: &mut dyn Copies) {
        let Split { free, values, .. } = &mut *self.split();
        *values = (0..self.copies()).map(|copy| parts(copies.motion(copy))).collect();
        self.scatter(&self.links, values);
        for (copy, (values, free)) in values.iter().zip(free).enumerate() {
            copies.set_motion(copy, motion(values, free.1));
        }
    }

    /// Gives all copies of a grain the sum of their values.
    pub fn total(&self, values: &mut [[f64; 2]]) {
        self.gather(&self.links, values, |_, _, _| ());
        self.scatter(&self.links, values);
    }

    /// Adds up the impulses that the copies took with their whole masses, and then splits those.
    fn split_masses(&self, split: &mut Split, copies: &mut dyn Copies) {
        let gain = |copy: usize| {
            let own = copies.motion(copy);
            let start = if copy < self.own { [0.0; 6] } else { split.free[copy].0 };
            let parts = parts(own);
            // In plain proportion, a copy with one row would be so light that it converged slowly.
            let weight = own.share.sqrt();
            std::array::from_fn(|at| if at < 6 { parts[at] - start[at] } else { weight })
        };
        let mut totals: Vec<[f64; 7]> = (0..self.copies()).map(gain).collect();
        split.shares = totals.iter().map(|total| total[6]).collect();
        let with_rows = |link: &Link| Link {
            rank: link.rank,
            lent: Vec::new(),
            borrowed: link.borrowed.iter().copied().filter(|&it| split.shares[it] > 0.0).collect(),
        };
        split.links = self.links.iter().map(with_rows).collect();
        self.gather(&self.links, &mut totals, |link, copy, theirs| {
            split.links[link].lent.extend((theirs[6] > 0.0).then_some(copy));
        });
        self.scatter(&self.links, &mut totals);
        for (copy, total) in totals.iter().enumerate() {
            split.shares[copy] /= total[6].max(f64::MIN_POSITIVE);
            copies.set_motion(copy, motion(total, split.inverse_mass(copy)));
        }
        let linked = split.links.iter().flat_map(|link| link.lent.iter().chain(&link.borrowed));
        split.linked = linked.copied().collect();
        split.linked.sort_unstable();
        split.linked.dedup();
        split.values.resize(self.copies(), [0.0; 6]);
    }

    /// Adds the ghosts' values to their grains', in the order of the ranks. `note` sees each.
    fn gather<const N: usize>(
        &self,
        links: &[Link],
        values: &mut [[f64; N]],
        mut note: impl FnMut(usize, usize, [f64; N]),
    ) where
        [f64; N]: Pod,
    {
        self.pass(
            links,
            |it| [&it.borrowed, &it.lent],
            values,
            |link, copy, own, theirs| {
                own.iter_mut().zip(theirs).for_each(|(own, theirs)| *own += theirs);
                note(link, copy, theirs);
            },
        );
    }

    /// Gives the ghosts their grains' values.
    fn scatter<const N: usize>(&self, links: &[Link], values: &mut [[f64; N]])
    where
        [f64; N]: Pod,
    {
        self.pass(links, |it| [&it.lent, &it.borrowed], values, |_, _, own, theirs| *own = theirs);
    }

    /// Sends the values of the first of each link's `lists`, and lets the second `take` what comes.
    fn pass<T: Pod>(
        &self,
        links: &[Link],
        lists: fn(&Link) -> [&Vec<usize>; 2],
        values: &mut [T],
        mut take: impl FnMut(usize, usize, &mut T, T),
    ) {
        let used =
            |side: usize| links.iter().enumerate().filter(move |it| !lists(it.1)[side].is_empty());
        let message = |(_, link): (usize, &Link)| {
            let sent: Vec<T> = lists(link)[0].iter().map(|&copy| values[copy]).collect();
            (link.rank, cast_slice(&sent).to_vec())
        };
        let outgoing: Vec<_> = used(0).map(message).collect();
        let sources: Vec<_> = used(1).map(|(_, link)| link.rank).collect();
        for ((index, link), bytes) in used(1).zip(self.network.exchange(&outgoing, &sources)) {
            for (&copy, bytes) in lists(link)[1].iter().zip(bytes.chunks_exact(size_of::<T>())) {
                take(index, copy, &mut values[copy], pod_read_unaligned(bytes));
            }
        }
    }

    fn split(&self) -> MutexGuard<'_, Split> {
        self.split.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
