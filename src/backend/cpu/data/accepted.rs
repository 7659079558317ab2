//! The accepted state, in the form that the next epoch reads.

use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::layout::Layout;
use super::tile::Tile;
use super::world::World;
use crate::backend::cpu::buckets::{counters, settled};
use crate::backend::cpu::storage::{bytes, each, fit, split};
use crate::model::{
    Ball, Body, BodyCollider, ColliderId, Columns, Contact, Grain, History, ManifoldPoint, Model,
    RollingHistory, State,
};
use crate::physics::Real;

#[derive(Default)]
pub struct Accepted<R> {
    pub bodies: Vec<Body>,
    pub grains: Vec<Grain<R>>,
    pub columns: Columns<R>,
    pub contacts: ByGrain<History<R>>,
    pub manifold_points: ByGrain<ManifoldPoint<R>>,
    pub rolling_histories: ByGrain<RollingHistory<R>>,
    /// Whether a mixed epoch left this state, so that its plain pairs have no manifold points.
    pub is_mixed: bool,
}

/// Contact data, looked up by the pair's first end. Grains are named by index, not by id. The
/// entries of one pair are adjacent.
#[derive(Default)]
pub struct ByGrain<H> {
    contacts: Vec<Contact<H>>,
    /// Each first end has a linked list of its pairs, which starts in `heads` and continues in
    /// `links`. Both hold an index into `contacts` plus one, so that zero ends a list.
    heads: Vec<u32>,
    links: Vec<u32>,
    grains: usize,
}

impl<R: Real> Accepted<R> {
    pub fn load(&mut self, state: &State) {
        self.is_mixed = false;
        self.bodies.clone_from(&state.bodies);
        self.grains = state.grains.iter().map(|grain| grain.map(R::of)).collect();
        self.columns = state.columns.map(R::of);
        let ends = self.ends();
        self.contacts.load(ends, state.by_place(&state.contacts), |it| it.map(R::of));
        self.manifold_points.load(ends, state.by_place(&state.manifold_points), |it| it.map(R::of));
        self.rolling_histories
            .load(ends, state.by_place(&state.rolling_histories), |it| it.map(R::of));
    }

    /// Accepts the outcome of an epoch, and gives `world` the old lists to reuse.
    pub fn replace(
        &mut self,
        model: &Model,
        world: &mut World<R>,
        layout: &Layout,
        tiles: &[Tile<R>],
    ) {
        self.is_mixed = layout.is_mixed;
        self.bodies = world.body_states();
        std::mem::swap(&mut self.grains, &mut world.grains);
        std::mem::swap(&mut self.columns, &mut world.columns);
        let ends = self.ends();
        let owners = &layout.owners;
        self.contacts
            .fill(ends, tiles, |tile| tile.listed(owners).filter(|it| it.history.matters()));
        if model.has_shapes() {
            self.manifold_points.fill(ends, tiles, |tile| tile.manifold_points(owners));
        }
        if !model.laws.is_empty() {
            self.rolling_histories.fill(ends, tiles, |tile| tile.rolling_histories(owners));
        }
    }

    pub fn state(&self) -> State {
        let state = State::from_places(
            self.bodies.clone(),
            self.grains.iter().map(|grain| grain.map(R::get)).collect(),
            self.columns.map(R::get),
            self.contacts.contacts.iter().map(|contact| contact.map(|it| it.map(R::get))),
            self.manifold_points
                .contacts
                .iter()
                .map(|manifold_point| manifold_point.map(|it| it.map(R::get))),
            self.rolling_histories
                .contacts
                .iter()
                .map(|rolling_history| rolling_history.map(|it| it.map(R::get))),
        );
        if self.is_mixed { with_manifolds(state) } else { state }
    }

    pub fn bytes(&self) -> u64 {
        let grains = bytes(&self.grains) + self.columns.bytes();
        grains
            + self.contacts.bytes()
            + self.manifold_points.bytes()
            + self.rolling_histories.bytes()
    }

    /// The number of grains and the number of body colliders.
    pub fn ends(&self) -> [usize; 2] {
        [self.grains.len(), BodyCollider::PER_BODY * self.bodies.len()]
    }
}

impl<H: Copy + Default + Send + Sync> ByGrain<H> {
    fn bytes(&self) -> u64 {
        bytes(&self.contacts) + bytes(&self.heads) + bytes(&self.links)
    }

    fn load<G>(
        &mut self,
        ends: [usize; 2],
        contacts: impl Iterator<Item = Contact<G>>,
        convert: impl Fn(G) -> H,
    ) {
        self.contacts = contacts.map(|contact| contact.map(&convert)).collect();
        self.link(ends);
    }

    /// Replaces the contacts with those that `list` gives for each of `parts`.
    pub fn fill<'a, Part: Sync, I: Iterator<Item = Contact<H>>>(
        &mut self,
        ends: [usize; 2],
        parts: &'a [Part],
        list: impl Fn(&'a Part) -> I + Sync,
    ) {
        let counts: Vec<_> = parts.par_iter().map(|part| list(part).count()).collect();
        fit(&mut self.contacts, counts.iter().sum());
        let tasks: Vec<_> =
            parts.iter().zip(split(&mut self.contacts, counts.into_iter())).collect();
        tasks.into_par_iter().for_each(|(part, places)| {
            list(part).enumerate().for_each(|(at, contact)| places[at] = contact);
        });
        self.link(ends);
    }

    /// Builds the linked lists. Their order depends on the threads, but no look-up depends on it.
    fn link(&mut self, [grains, body_colliders]: [usize; 2]) {
        self.grains = grains;
        self.heads = Vec::new();
        self.links = Vec::new();
        if self.contacts.is_empty() {
            return;
        }
        let contacts = &self.contacts;
        let heads = counters(grains + body_colliders);
        let pair = |at: usize| (contacts[at].grain, contacts[at].partner);
        let link = |at: usize| match at > 0 && pair(at - 1) == pair(at) {
            true => 0,
            false => heads[key(ColliderId(pair(at).0), grains)].swap(at as u32 + 1, Relaxed),
        };
        self.links = each(contacts.len()).map(link).collect();
        self.heads = settled(heads);
    }

    /// Adds the entries of pairs that have none yet.
    pub fn add<G>(&mut self, ends: [usize; 2], more: Vec<Contact<G>>, convert: impl Fn(G) -> H) {
        if !more.is_empty() {
            self.contacts.reserve_exact(more.len());
            self.contacts.extend(more.into_iter().map(|contact| contact.map(&convert)));
            self.link(ends);
        }
    }

    /// The entries of all pairs whose first end is at one of `places`.
    pub fn of_grains<G>(&self, places: &[usize], convert: impl Fn(H) -> G) -> Vec<Contact<G>> {
        let entry = |link: &u32| (*link as usize).checked_sub(1);
        let linked = places.iter().filter(|&&place| place < self.grains);
        let firsts = linked.flat_map(|&place| {
            std::iter::successors(self.heads.get(place).and_then(entry), |&at| {
                entry(&self.links[at])
            })
        });
        let of_pair = |at: usize| {
            let Contact { grain, partner, .. } = self.contacts[at];
            self.contacts[at..]
                .iter()
                .take_while(move |it| (it.grain, it.partner) == (grain, partner))
        };
        firsts.flat_map(of_pair).map(|contact| contact.map(&convert)).collect()
    }

    /// The stored entries of a pair. A new pair has none.
    #[inline]
    pub fn of(&self, first: ColliderId, partner: ColliderId) -> impl Iterator<Item = H> {
        // A grain that was appended since has the key of another end, whose entries are not taken.
        let mut next = self.heads.get(key(first, self.grains)).map_or(0, |&head| head as usize);
        while next > 0 && self.contacts[next - 1].partner != partner {
            next = self.links[next - 1] as usize;
        }
        let onwards = next.checked_sub(1).map_or(&[][..], |at| &self.contacts[at..]);
        let own = onwards.iter().take_while(move |it| (it.grain, it.partner) == (first.0, partner));
        own.map(|found| found.history)
    }
}

/// The index in `heads` of a pair's first end. Body colliders come after the grains.
#[inline]
fn key(first: ColliderId, grains: usize) -> usize {
    first.grain().unwrap_or_else(|| grains + (first.0 - ColliderId::BODY_COLLIDER) as usize)
}

/// Gives each loaded pair of plain spheres a manifold point, as any back end expects among shapes.
fn with_manifolds(mut state: State) -> State {
    let known = state.manifold_points.len();
    for contact in state.contacts.iter_mut().filter(|contact| contact.history.load > 0.0) {
        let pair = (contact.grain, contact.partner);
        let points = &state.manifold_points[..known];
        if points.binary_search_by_key(&pair, |it| (it.grain, it.partner)).is_ok() {
            continue;
        }
        let grain = state.grains.partition_point(|grain| grain.id < contact.grain);
        let rolling =
            state.rolling_histories.binary_search_by_key(&pair, |it| (it.grain, it.partner));
        let point = ManifoldPoint {
            ball: Ball { radius: state.grains[grain].radius, ..Ball::default() },
            friction_force: take(&mut contact.history.friction_force),
            load: contact.history.load,
            approach: rolling
                .map_or(0.0, |at| take(&mut state.rolling_histories[at].history.approach)),
        };
        state.manifold_points.push(contact.map(|_| point));
    }
    state.rolling_histories.retain(|it| it.history != RollingHistory::default());
    state.sorted()
}
