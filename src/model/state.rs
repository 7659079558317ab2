//! The state that changes as a scene runs: bodies, grains and contact histories.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

use xxhash_rust::xxh3::Xxh3;

use super::Model;
use super::body::Body;
use super::collider::ColliderId;
use super::columns::Columns;
use super::contact::{Contact, History, ManifoldPoint, RollingHistory};
use super::grain::Grain;
use super::units::Point;
use super::vector::V3;

/// All that a back end carries from one epoch to the next.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct State {
    pub bodies: Vec<Body>,
    pub grains: Vec<Grain<f64>>,
    pub columns: Columns<f64>,
    /// The contacts that have a history to keep. They name grains by id.
    pub contacts: Vec<Contact<History<f64>>>,
    /// In a scene with shapes, the loaded manifold points of those contacts, in order within each
    /// manifold.
    pub manifold_points: Vec<Contact<ManifoldPoint<f64>>>,
    /// The histories of those contacts that carry a torque or have yet to rebound.
    pub rolling_histories: Vec<Contact<RollingHistory<f64>>>,
}

impl State {
    /// Gives the state the columns that `model` uses. New columns take their initial values.
    pub fn with_columns_of(self, model: &Model) -> Self {
        let mut columns = Columns::new(model, &self.grains);
        self.columns.used.iter().for_each(|&column| columns.take_over(&self.columns, column, 0));
        Self { columns, ..self }
    }

    /// The grains at `places`, with their columns and nothing else.
    pub fn picked(&self, places: &[usize]) -> Self {
        Self {
            grains: places.iter().map(|&place| self.grains[place]).collect(),
            columns: self.columns.picked(places.iter().copied()),
            ..Self::default()
        }
    }

    /// Adds the grains and the histories of a state with the same columns.
    pub fn join(&mut self, other: Self) {
        self.grains.extend(other.grains);
        self.columns.values.extend(other.columns.values);
        self.contacts.extend(other.contacts);
        self.manifold_points.extend(other.manifold_points);
        self.rolling_histories.extend(other.rolling_histories);
    }

    /// Keeps the histories of the pairs whose two ends are `kept`.
    pub fn retain_histories(&mut self, kept: impl Fn(ColliderId, ColliderId) -> bool) {
        self.contacts.retain(|it| kept(ColliderId(it.grain), it.partner));
        self.manifold_points.retain(|it| kept(ColliderId(it.grain), it.partner));
        self.rolling_histories.retain(|it| kept(ColliderId(it.grain), it.partner));
    }

    /// The index of a grain, in a state that is sorted by id.
    pub fn place_of(&self, id: u32) -> Option<usize> {
        self.grains.binary_search_by_key(&id, |grain| grain.id).ok()
    }

    /// The ids of the grains that the histories name, sorted and distinct.
    pub fn ids_in_histories(&self) -> Vec<u32> {
        let ends = self.contacts.iter().flat_map(|it| [ColliderId(it.grain), it.partner]);
        let mut ids: Vec<_> = ends.filter(|end| end.grain().is_some()).map(|end| end.0).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Renames the grains in the histories, and drops those with a grain that gets no new name.
    pub fn with_histories_renumbered(mut self, number: impl Fn(usize) -> Option<u32>) -> Self {
        let is_named = |end: ColliderId| end.grain().is_none_or(|it| number(it).is_some());
        self.retain_histories(|first, partner| is_named(first) && is_named(partner));
        let number = |old| number(old).unwrap_or_default();
        self.contacts.iter_mut().for_each(|it| *it = it.renumbered(number));
        self.manifold_points.iter_mut().for_each(|it| *it = it.renumbered(number));
        self.rolling_histories.iter_mut().for_each(|it| *it = it.renumbered(number));
        self
    }

    /// The same, and drops the histories of laws that `model` does not have.
    pub fn suited_to(mut self, model: &Model) -> Self {
        if model.laws.is_empty() {
            self.rolling_histories.clear();
        }
        self.with_columns_of(model)
    }

    /// Puts grains and contacts in the order of their ids.
    pub fn sorted(mut self) -> Self {
        if !self.columns.used.is_empty() {
            let mut places: Vec<_> = (0..self.grains.len()).collect();
            places.sort_unstable_by_key(|&place| self.grains[place].id);
            self.columns = self.columns.picked(places.into_iter());
        }
        self.grains.sort_unstable_by_key(|grain| grain.id);
        self.contacts.sort_unstable_by_key(|contact| (contact.grain, contact.partner));
        self.manifold_points
            .sort_by_key(|manifold_point| (manifold_point.grain, manifold_point.partner));
        self.rolling_histories.sort_unstable_by_key(|rolling_history| {
            (rolling_history.grain, rolling_history.partner)
        });
        self
    }

    /// Renumbers contacts or manifold points so that they name grains by index in `grains`.
    pub fn by_place<H: Copy>(&self, contacts: &[Contact<H>]) -> impl Iterator<Item = Contact<H>> {
        let named = self.grains.iter().take_while(|_| !contacts.is_empty());
        let ids = named.clone().map(|grain| grain.id as usize + 1).max().unwrap_or(0);
        let mut places = vec![0; ids];
        for (place, grain) in named.enumerate() {
            places[grain.id as usize] = place as u32;
        }
        contacts.iter().map(move |contact| contact.renumbered(|id| places[id]))
    }

    /// Builds a state from contacts that name grains by index, and drops the grains that sinks
    /// took.
    pub fn from_places(
        bodies: Vec<Body>,
        mut grains: Vec<Grain<f64>>,
        columns: Columns<f64>,
        contacts: impl Iterator<Item = Contact<History<f64>>>,
        manifold_points: impl Iterator<Item = Contact<ManifoldPoint<f64>>>,
        rolling_histories: impl Iterator<Item = Contact<RollingHistory<f64>>>,
    ) -> Self {
        let (contacts, manifold_points) =
            (by_id(&grains, contacts), by_id(&grains, manifold_points));
        let rolling_histories = by_id(&grains, rolling_histories);
        let columns =
            columns.picked((0..grains.len()).filter(|&place| grains[place].sink.is_none()));
        grains.retain(|grain| grain.sink.is_none());
        Self { bodies, grains, columns, contacts, manifold_points, rolling_histories }.sorted()
    }

    /// A bit-exact digest of the poses, velocities, contact histories and result columns.
    pub fn hash(&self) -> u64 {
        let mut digest = Digest::default();
        digest.add_grains(self);
        digest.add_bodies(&self.bodies);
        Digest::HISTORIES.iter().for_each(|add| add(&mut digest, self));
        self.columns.results().for_each(|column| digest.add_reals(self.columns.of(column)));
        digest.value()
    }
}

/// Takes in a state's tables, one after another.
#[derive(Default)]
pub(super) struct Digest(Xxh3);

impl Digest {
    pub const HISTORIES: [fn(&mut Self, &State); 3] =
        [Self::add_contacts, Self::add_manifold_points, Self::add_rolling_histories];

    pub fn value(&self) -> u64 {
        self.0.digest()
    }

    pub fn add_grains(&mut self, state: &State) {
        for it in &state.grains {
            self.add_solid(it.id, it.position, [it.velocity, it.spin], it.orientation);
        }
    }

    pub fn add_bodies(&mut self, bodies: &[Body]) {
        for it in bodies {
            self.add_solid(0, it.position, [it.velocity, it.angular_velocity], it.orientation);
        }
    }

    pub fn add_reals(&mut self, values: impl IntoIterator<Item = f64>) {
        values.into_iter().for_each(|value| self.add(value.to_bits()));
    }

    fn add(&mut self, word: u64) {
        self.0.update(&word.to_le_bytes());
    }

    fn add_solid(&mut self, id: u32, position: Point, motion: [V3<f64>; 2], orientation: [f64; 4]) {
        self.add(id.into());
        position.iter().for_each(|&x| self.add(x as u64));
        self.add_reals(motion.into_iter().flat_map(V3::to_array).chain(orientation));
    }

    fn add_contacts(&mut self, state: &State) {
        for Contact { grain, partner, history } in &state.contacts {
            self.add(u64::from(*grain) << 32 | u64::from(partner.0));
            let V3 { x, y, z } = history.friction_force;
            self.add_reals([x, y, z, history.load, history.allowance]);
        }
    }

    fn add_manifold_points(&mut self, state: &State) {
        for point in &state.manifold_points {
            let ManifoldPoint { ball, friction_force, load, approach } = point.history;
            let vectors = [ball.at, friction_force, V3::new(ball.radius, load, approach)];
            self.add_reals(vectors.into_iter().flat_map(V3::to_array));
        }
    }

    fn add_rolling_histories(&mut self, state: &State) {
        for contact in &state.rolling_histories {
            let RollingHistory { torque: V3 { x, y, z }, approach } = contact.history;
            self.add_reals([x, y, z, approach]);
        }
    }
}

fn by_id<H>(grains: &[Grain<f64>], contacts: impl Iterator<Item = Contact<H>>) -> Vec<Contact<H>> {
    let stays = |end: ColliderId| end.grain().is_none_or(|place| grains[place].sink.is_none());
    contacts
        .filter(|contact| stays(ColliderId(contact.grain)) && stays(contact.partner))
        .map(|contact| contact.renumbered(|place| grains[place].id))
        .collect()
}
