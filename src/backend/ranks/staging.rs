//! A rank's own grains on their way in or out. They pass through the leader a slice at a time.

use std::ops::Range;

use super::ghosts::{UNNUMBERED_GHOST, is_ghost};
use crate::model::{ColliderId, Column, Contact, Model, Point, Slice, State};

/// Sorted by id, with the histories whose first end is one of these grains.
#[derive(Default)]
pub struct Staged(Option<State>);

/// The entries whose first end is in a range.
fn led_by<'a, H>(all: &'a [Contact<H>], ids: &Range<u32>) -> &'a [Contact<H>] {
    let [from, to] = [ids.start, ids.end].map(|id| all.partition_point(|it| it.grain < id));
    &all[from..to]
}

/// The grains at `places` of a sorted state, with their histories and, if asked, the bodies'.
pub fn share_of(state: &State, places: &[usize], has_body_pairs: bool) -> State {
    fn of_grains<H: Copy>(
        all: &[Contact<H>],
        own: &State,
        has_body_pairs: bool,
    ) -> Vec<Contact<H>> {
        let of_bodies = has_body_pairs.then_some(ColliderId::BODY_COLLIDER..u32::MAX);
        let ranges = own.grains.iter().map(|grain| grain.id..grain.id + 1).chain(of_bodies);
        ranges.flat_map(|ids| led_by(all, &ids)).copied().collect()
    }
    let own = state.picked(places);
    State {
        bodies: state.bodies.clone(),
        contacts: of_grains(&state.contacts, &own, has_body_pairs),
        manifold_points: of_grains(&state.manifold_points, &own, has_body_pairs),
        rolling_histories: of_grains(&state.rolling_histories, &own, has_body_pairs),
        ..own
    }
}

/// The ids in a state's histories that are not of its own grains.
pub fn partners_of(state: &State) -> Vec<u32> {
    let mut ids = state.ids_in_histories();
    ids.retain(|&id| state.place_of(id).is_none());
    ids
}

impl Staged {
    /// Stages all that a rank's back end holds, except its ghosts.
    pub fn without_ghosts(mut whole: State) -> Self {
        let places: Vec<_> = (0..whole.grains.len()).filter(|&it| !is_ghost(&whole, it)).collect();
        let own = whole.picked(&places);
        whole.retain_histories(|first, _| {
            first.grain().is_none() || own.place_of(first.0).is_some()
        });
        Self(Some(State { grains: own.grains, columns: own.columns, ..whole }))
    }

    /// Adds grains whose ids are higher than those before.
    pub fn add(&mut self, part: State) {
        match &mut self.0 {
            Some(state) => state.join(part),
            None => self.0 = Some(part),
        }
    }

    pub fn partners(&self) -> Vec<u32> {
        self.0.as_ref().map(partners_of).unwrap_or_default()
    }

    pub fn with_ghosts(self, ghosts: State, model: &Model) -> State {
        let mut state = self.0.unwrap_or_default().with_columns_of(model);
        let mut ghosts = ghosts.with_columns_of(model);
        ghosts.columns.fill(Column::HaloCopy, UNNUMBERED_GHOST);
        state.join(ghosts);
        state.sorted()
    }

    pub fn ids(&self, stride: usize) -> Vec<u32> {
        self.0.iter().flat_map(|state| &state.grains).map(|it| it.id).step_by(stride).collect()
    }

    pub fn slice(&self, ids: &Range<u32>) -> Slice {
        let Some(state) = &self.0 else { return Slice::default() };
        let [from, to] =
            [ids.start, ids.end].map(|id| state.grains.partition_point(|it| it.id < id));
        let ends_here = |it: &&Contact<_>| {
            it.partner.grain().is_some() && ids.contains(&it.partner.0) && !ids.contains(&it.grain)
        };
        let borne =
            state.contacts.iter().filter(ends_here).map(|it| (it.partner.0, it.history.load));
        let state = State {
            bodies: state.bodies.clone(),
            contacts: led_by(&state.contacts, ids).into(),
            manifold_points: led_by(&state.manifold_points, ids).into(),
            rolling_histories: led_by(&state.rolling_histories, ids).into(),
            ..state.picked(&(from..to).collect::<Vec<_>>())
        };
        Slice { state, borne: borne.collect(), partners: Vec::new() }
    }

    pub fn positions(&self, ids: &[u32]) -> Vec<(u32, Point)> {
        let Some(state) = &self.0 else { return Vec::new() };
        ids.iter()
            .filter_map(|&id| Some((id, state.grains[state.place_of(id)?].position)))
            .collect()
    }
}
