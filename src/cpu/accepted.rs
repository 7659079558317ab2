//! The accepted state, in the form that the next epoch reads.

use super::buckets::Buckets;
use crate::model::{Body, Contact, Grain, History, Marker, Partner, State};
use crate::physics::Real;

#[derive(Default)]
pub struct Accepted<R> {
    pub bodies: Vec<Body>,
    pub grains: Vec<Grain<R>>,
    /// They name grains by place.
    contacts: Vec<Contact<R>>,
    by_grain: Buckets,
}

impl<R: Real> Accepted<R> {
    pub fn load(&mut self, state: &State) {
        self.bodies.clone_from(&state.bodies);
        self.grains = state.grains.iter().map(|grain| grain.map(R::of)).collect();
        self.set_contacts(state.contacts_by_place().map(|contact| contact.map(R::of)));
    }

    pub fn state(&self) -> State {
        let grains = self.grains.iter().map(|grain| grain.map(R::get)).collect();
        State::from_places(
            self.bodies.clone(),
            grains,
            self.contacts.iter().map(|contact| contact.map(R::get)),
        )
    }

    pub fn set_contacts(&mut self, contacts: impl Iterator<Item = Contact<R>>) {
        self.contacts.clear();
        contacts.for_each(|contact| self.contacts.push(contact));
        let (grains, markers) = (self.grains.len(), Marker::PER_BODY * self.bodies.len());
        let keys = self.contacts.iter().map(|contact| key(Partner(contact.grain), grains) as u32);
        self.by_grain.fill(grains + markers, keys);
    }

    /// What a pair remembers: nothing, if it is new.
    #[inline]
    pub fn history(&self, first: Partner, partner: Partner) -> History<R> {
        let known = self.by_grain.of(key(first, self.grains.len()));
        let mut known = known.iter().map(|&at| &self.contacts[at as usize]);
        known
            .find(|contact| contact.partner == partner)
            .map_or_else(History::default, |found| found.history)
    }
}

/// Markers come after the grains.
#[inline]
fn key(first: Partner, grains: usize) -> usize {
    first.grain().unwrap_or_else(|| grains + (first.0 - Partner::MARKER) as usize)
}
