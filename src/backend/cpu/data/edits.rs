//! Finds, adds and overwrites grains and histories of the accepted state, and leaves the rest in place.

use super::accepted::Accepted;
use crate::backend::Selection;
use crate::model::{Column, Columns, State};
use crate::physics::Real;
use rustc_hash::FxHashMap;

/// Ids that span at most this many times their number are looked up in a table.
const DENSE_IDS: usize = 16;

impl<R: Real> Accepted<R> {
    pub fn part(&self, selection: Selection) -> State {
        let places = self.places_of(selection);
        let part = State {
            bodies: self.bodies.clone(),
            grains: places.iter().map(|&place| self.grains[place].map(R::get)).collect(),
            columns: self.columns.picked(places.iter().copied()).map(R::get),
            ..State::default()
        };
        part.sorted()
    }

    pub fn append(&mut self, part: &State) {
        if self.grains.capacity() < self.grains.len() + part.grains.len() {
            self.grains.reserve_exact(part.grains.len() + self.grains.len() / 32);
        }
        self.grains.extend(part.grains.iter().map(|grain| grain.map(R::of)));
        self.columns.values.extend(part.columns.values.iter().map(|&value| R::of(value)));
    }

    pub fn overwrite(&mut self, part: &State) {
        let ids: Vec<_> = part.grains.iter().map(|grain| grain.id).collect();
        for (index, place) in self.places_of(Selection::Ids(&ids)).into_iter().enumerate() {
            self.grains[place] = part.grains[index].map(R::of);
            self.set_row(place, part.columns.row(index));
        }
    }

    pub fn edit_columns(&mut self, ids: &[u32], edit: &mut dyn FnMut(&mut Columns<f64>)) -> bool {
        let places = self.places_of(Selection::Ids(ids));
        if places.len() < ids.len() {
            return false;
        }
        let mut columns = self.columns.picked(places.iter().copied()).map(R::get);
        edit(&mut columns);
        places
            .iter()
            .enumerate()
            .for_each(|(index, &place)| self.set_row(place, columns.row(index)));
        true
    }

    fn set_row(&mut self, place: usize, row: &[f64]) {
        self.columns
            .row_mut(place)
            .iter_mut()
            .zip(row)
            .for_each(|(own, &value)| *own = R::of(value));
    }

    /// The indices of the selected grains. Those of a list of ids are in its order.
    fn places_of(&self, selection: Selection) -> Vec<usize> {
        let present = self.grains.iter().enumerate().filter(|(_, grain)| grain.sink.is_none());
        let ids = match selection {
            Selection::Within(bounds) => {
                return present
                    .filter(|it| bounds.contains(it.1.position))
                    .map(|it| it.0)
                    .collect();
            }
            Selection::Rim(interior) => {
                let is_copy = |place| self.columns.get(Column::HaloCopy, place) != Some(R::ZERO);
                let rim = present.filter(|it| !interior.contains(it.1.position) || is_copy(it.0));
                return rim.map(|it| it.0).collect();
            }
            Selection::Ids(ids) => ids,
        };
        self.find(ids)
            .into_iter()
            .map(|it| Some(it? as usize))
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    /// The index of each of the sorted `ids` that is present.
    fn find(&self, ids: &[u32]) -> Vec<Option<u32>> {
        let present = (0..).zip(&self.grains).filter(|(_, grain)| grain.sink.is_none());
        let (Some(&first), Some(&last)) = (ids.first(), ids.last()) else { return Vec::new() };
        let span = (last - first) as usize + 1;
        // A table by id is quickest, but the ids of one rank among many are far apart.
        if span > DENSE_IDS * ids.len() {
            let mut places = vec![None; ids.len()];
            let indices: FxHashMap<_, _> = ids.iter().copied().zip(0_usize..).collect();
            for (place, grain) in present {
                indices.get(&grain.id).into_iter().for_each(|&index| places[index] = Some(place));
            }
            return places;
        }
        let mut places = vec![None; span];
        for (place, grain) in present {
            if let Some(entry) = places.get_mut(grain.id.wrapping_sub(first) as usize) {
                *entry = Some(place);
            }
        }
        ids.iter().map(|&id| places[(id - first) as usize]).collect()
    }

    /// The histories whose first end is one of these grains, by id.
    pub fn histories_of(&self, ids: &[u32]) -> State {
        let places = self.places_of(Selection::Ids(ids));
        let histories = State {
            contacts: self.contacts.of_grains(&places, |it| it.map(R::get)),
            manifold_points: self.manifold_points.of_grains(&places, |it| it.map(R::get)),
            rolling_histories: self.rolling_histories.of_grains(&places, |it| it.map(R::get)),
            ..State::default()
        };
        let id =
            |place: usize| Some(&self.grains[place]).filter(|it| it.sink.is_none()).map(|it| it.id);
        histories.with_histories_renumbered(id)
    }

    pub fn add_histories(&mut self, histories: State) {
        let ids = histories.ids_in_histories();
        let places = self.find(&ids);
        let State { contacts, manifold_points, rolling_histories, .. } = histories
            .with_histories_renumbered(|id| places[ids.binary_search(&(id as u32)).ok()?]);
        let ends = self.ends();
        self.contacts.add(ends, contacts, |it| it.map(R::of));
        self.manifold_points.add(ends, manifold_points, |it| it.map(R::of));
        self.rolling_histories.add(ends, rolling_histories, |it| it.map(R::of));
    }
}
