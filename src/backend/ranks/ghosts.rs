//! Readies a rank for an epoch: grains migrate to the ranks whose regions they are in, and the
//! ghosts are renewed.
//!
//! What a rank then holds depends only on the accepted state, the plan and the partition, so a
//! resumed run repeats to the bit.

use std::collections::BTreeMap;

use super::reach::{Reach, Spans};
use crate::Result;
use crate::backend::halo::Link;
use crate::backend::network::Network;
use crate::backend::partition::Partition;
use crate::backend::{Local, Selection};
use crate::model::{Column, State};

/// The value of [`Column::HaloCopy`] for a ghost that has no number yet.
pub const UNNUMBERED_GHOST: f64 = -1.0;

pub fn is_ghost(state: &State, place: usize) -> bool {
    state.columns.get(Column::HaloCopy, place).is_some_and(|copy| copy < 0.0)
}

pub struct Renewal<'a> {
    pub network: &'a Network,
    pub partition: &'a Partition,
    pub reach: &'a Reach,
}

pub struct Renewed {
    /// The grains that the rank has gained, less those that it has lost.
    pub gained: i64,
    /// The number of its own grains in the halo, and of its ghosts.
    pub copies: [usize; 2],
    pub links: Vec<Link>,
}

impl Renewal<'_> {
    /// All ranks must call this together.
    pub fn run(&self, local: &mut dyn Local) -> Result<Renewed> {
        let Self { network, partition, reach } = *self;
        let spans = |rank| reach.spans(partition.region(rank));
        let own = spans(network.rank);
        let others = (0..network.ranks).filter(|&rank| rank != network.rank);
        let neighbours: BTreeMap<_, _> = others
            .map(|it| (it, spans(it)))
            .filter(|it| reach.are_neighbours(&own, &it.1))
            .collect();
        let rim = local.part(Selection::Rim(reach.interior(partition.region(network.rank))))?;
        let mut next = self.migrate(local, &rim, neighbours.keys().copied().collect())?;
        let had = (0..rim.grains.len()).filter(|&place| !is_ghost(&rim, place)).count();
        let gained = next.grains.len() as i64 - had as i64;
        let (copies, links) = self.borrow_ghosts(&mut next, &neighbours);
        let next = next.sorted();
        replace_rim(local, &rim, &next)?;
        if !next.contacts.is_empty() {
            local.add_histories(next)?;
        }
        Ok(Renewed { gained, copies, links })
    }

    /// Returns the rank's own grains of the rim after the migration, and the histories that came.
    fn migrate(&self, local: &mut dyn Local, rim: &State, neighbours: Vec<usize>) -> Result<State> {
        let Self { network, partition, .. } = *self;
        let mut places = BTreeMap::<usize, Vec<usize>>::new();
        for place in (0..rim.grains.len()).filter(|&place| !is_ghost(rim, place)) {
            places.entry(partition.owner_of(rim.grains[place].position)).or_default().push(place);
        }
        let mut next = rim.picked(&places.remove(&network.rank).unwrap_or_default());
        let mut ids: Vec<_> = places.values().flatten().map(|&it| rim.grains[it].id).collect();
        ids.sort_unstable();
        let histories = if ids.is_empty() { State::default() } else { local.histories_of(&ids)? };
        // After a new cut, a grain may have to go to any rank.
        let peers = match network.any(places.keys().any(|rank| !neighbours.contains(rank))) {
            true => (0..network.ranks).filter(|&rank| rank != network.rank).collect(),
            false => neighbours,
        };
        let parcel = |rank: usize| {
            let Some(places) = places.get(&rank) else { return State::default() };
            let mut parcel = rim.picked(places);
            let mut theirs = histories.clone();
            theirs.retain_histories(|first, _| parcel.place_of(first.0).is_some());
            parcel.join(theirs);
            parcel
        };
        network.swap(&peers, parcel).into_iter().for_each(|parcel| next.join(parcel));
        Ok(next.sorted())
    }

    /// Lends each neighbour the grains that it needs, adds the ghosts that come in return to `rim`,
    /// and numbers all the copies.
    fn borrow_ghosts(
        &self,
        rim: &mut State,
        neighbours: &BTreeMap<usize, Spans>,
    ) -> ([usize; 2], Vec<Link>) {
        let needed = |(&rank, spans): (&usize, &Spans)| {
            let places = 0..rim.grains.len();
            (rank, places.filter(|&it| self.reach.needs(spans, &rim.grains[it])).collect())
        };
        let lent: BTreeMap<usize, Vec<usize>> = neighbours.iter().map(needed).collect();
        let ranks: Vec<_> = lent.keys().copied().collect();
        let ghosts = self.network.swap(&ranks, |rank| rim.picked(&lent[&rank]));

        let mut shared: Vec<_> = lent.values().flatten().copied().collect();
        shared.sort_unstable();
        shared.dedup();
        rim.columns.fill(Column::HaloCopy, 0.0);
        for (copy, &place) in shared.iter().enumerate() {
            rim.columns.set(Column::HaloCopy, place, (copy + 1) as f64);
        }
        let mut end = shared.len();
        let mut links = Vec::new();
        for ((rank, places), mut ghosts) in lent.into_iter().zip(ghosts) {
            let borrowed: Vec<_> = (end..end + ghosts.grains.len()).collect();
            for (place, &copy) in borrowed.iter().enumerate() {
                ghosts.columns.set(Column::HaloCopy, place, -((copy + 1) as f64));
            }
            end += borrowed.len();
            rim.join(ghosts);
            let lent = places.iter().map(|place| shared.partition_point(|it| it < place)).collect();
            links.push(Link { rank, lent, borrowed });
        }
        ([shared.len(), end - shared.len()], links)
    }
}

/// Makes the `old` grains of a back end the `new` ones. Those in both stay in place, since histories
/// name grains by their place.
fn replace_rim(local: &mut dyn Local, old: &State, new: &State) -> Result<()> {
    let (mut changed, mut added) = (Vec::new(), Vec::new());
    for (place, grain) in new.grains.iter().enumerate() {
        let is_same =
            |at: usize| old.grains[at] == *grain && old.columns.row(at) == new.columns.row(place);
        match old.place_of(grain.id) {
            Some(at) if is_same(at) => {}
            Some(_) => changed.push(place),
            None => added.push(place),
        }
    }
    let gone = (0..old.grains.len()).filter(|&place| new.place_of(old.grains[place].id).is_none());
    let mut overwritten = old.picked(&gone.collect::<Vec<_>>());
    overwritten.grains.iter_mut().for_each(|grain| grain.sink = Some(0));
    overwritten.join(new.picked(&changed));
    if !overwritten.grains.is_empty() {
        local.replace(&overwritten.sorted())?;
    }
    if added.is_empty() { Ok(()) } else { local.append(&new.picked(&added)) }
}
