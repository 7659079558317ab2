//! The accepted state, in the form that the next epoch reads.

use super::buckets::Buckets;
use crate::model::{Body, Contact, Grain, History, Hold, Marker, Partner, State, Touch};
use crate::physics::Real;

#[derive(Default)]
pub struct Accepted<R> {
    pub bodies: Vec<Body>,
    pub grains: Vec<Grain<R>>,
    pub contacts: ByGrain<History<R>>,
    pub touches: ByGrain<Touch<R>>,
    pub holds: ByGrain<Hold<R>>,
}

/// Contacts that name grains by place, to be looked up by their first.
#[derive(Default)]
pub struct ByGrain<H> {
    contacts: Vec<Contact<H>>,
    buckets: Buckets,
    grains: usize,
}

impl<R: Real> Accepted<R> {
    pub fn load(&mut self, state: &State) {
        self.bodies.clone_from(&state.bodies);
        self.grains = state.grains.iter().map(|grain| grain.map(R::of)).collect();
        self.remember(
            state.by_place(&state.contacts).map(|contact| contact.map(|it| it.map(R::of))),
            state.by_place(&state.touches).map(|touch| touch.map(|it| it.map(R::of))),
            state.by_place(&state.holds).map(|hold| hold.map(|it| it.map(R::of))),
        );
    }

    pub fn state(&self) -> State {
        State::from_places(
            self.bodies.clone(),
            self.grains.iter().map(|grain| grain.map(R::get)).collect(),
            self.contacts.contacts.iter().map(|contact| contact.map(|it| it.map(R::get))),
            self.touches.contacts.iter().map(|touch| touch.map(|it| it.map(R::get))),
            self.holds.contacts.iter().map(|hold| hold.map(|it| it.map(R::get))),
        )
    }

    pub fn remember(
        &mut self,
        contacts: impl Iterator<Item = Contact<History<R>>>,
        touches: impl Iterator<Item = Contact<Touch<R>>>,
        holds: impl Iterator<Item = Contact<Hold<R>>>,
    ) {
        self.contacts.fill(self.grains.len(), self.bodies.len(), contacts);
        self.touches.fill(self.grains.len(), self.bodies.len(), touches);
        self.holds.fill(self.grains.len(), self.bodies.len(), holds);
    }
}

impl<H: Copy> ByGrain<H> {
    fn fill(&mut self, grains: usize, bodies: usize, contacts: impl Iterator<Item = Contact<H>>) {
        self.contacts.clear();
        contacts.for_each(|contact| self.contacts.push(contact));
        self.grains = grains;
        if !self.contacts.is_empty() {
            let keys =
                self.contacts.iter().map(|contact| key(Partner(contact.grain), grains) as u32);
            self.buckets.fill(grains + Marker::PER_BODY * bodies, keys);
        }
    }

    /// What a pair remembers: nothing, if it is new.
    #[inline]
    pub fn of(&self, first: Partner, partner: Partner) -> impl Iterator<Item = H> {
        let known =
            if self.contacts.is_empty() { &[] } else { self.buckets.of(key(first, self.grains)) };
        let known = known.iter().map(|&at| &self.contacts[at as usize]);
        known.filter(move |contact| contact.partner == partner).map(|found| found.history)
    }
}

/// Markers come after the grains.
#[inline]
fn key(first: Partner, grains: usize) -> usize {
    first.grain().unwrap_or_else(|| grains + (first.0 - Partner::MARKER) as usize)
}
