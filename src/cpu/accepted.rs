//! The accepted state, in the form that the next epoch reads.

use super::buckets::Buckets;
use crate::model::{Contact, Grain, History, Partner, State};
use crate::physics::Real;

#[derive(Default)]
pub struct Accepted<R> {
    pub grains: Vec<Grain<R>>,
    /// They name grains by place.
    contacts: Vec<Contact<R>>,
    by_grain: Buckets,
}

impl<R: Real> Accepted<R> {
    pub fn load(&mut self, state: &State) {
        self.grains = state.grains.iter().map(|grain| grain.map(R::of)).collect();
        self.set_contacts(state.contacts_by_place().map(|contact| contact.map(R::of)));
    }

    pub fn state(&self) -> State {
        let grains = self.grains.iter().map(|grain| grain.map(R::get)).collect();
        State::from_places(grains, self.contacts.iter().map(|contact| contact.map(R::get)))
    }

    pub fn set_contacts(&mut self, contacts: impl Iterator<Item = Contact<R>>) {
        self.contacts.clear();
        contacts.for_each(|contact| self.contacts.push(contact));
        self.by_grain.fill(self.grains.len(), self.contacts.iter().map(|contact| contact.grain));
    }

    /// What a pair remembers: nothing, if it is new.
    pub fn history(&self, grain: u32, partner: Partner) -> History<R> {
        let mut known =
            self.by_grain.of(grain as usize).iter().map(|&at| &self.contacts[at as usize]);
        known
            .find(|contact| contact.partner == partner)
            .map_or_else(History::default, |found| found.history)
    }
}
