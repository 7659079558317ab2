//! Finds, adds and overwrites grains of the accepted state, and leaves the rest in place.

use super::accepted::Accepted;
use crate::backend::Selection;
use crate::model::{Columns, State};
use crate::physics::Real;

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
            Selection::Ids(ids) => ids,
        };
        const ABSENT: u32 = u32::MAX;
        let (Some(&first), Some(&last)) = (ids.first(), ids.last()) else { return Vec::new() };
        let mut places = vec![ABSENT; (last - first) as usize + 1];
        for (place, grain) in present {
            if let Some(entry) = places.get_mut(grain.id.wrapping_sub(first) as usize) {
                *entry = place as u32;
            }
        }
        let place_of = |&id: &u32| Some(places[(id - first) as usize]).filter(|&it| it != ABSENT);
        ids.iter().map(|id| Some(place_of(id)? as usize)).collect::<Option<_>>().unwrap_or_default()
    }
}
