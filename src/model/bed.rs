//! A state in slices, which one rank can make, read or write without holding all of it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::body::Body;
use super::columns::Column;
use super::state::{Digest, State};
use super::units::Point;
use crate::Result;
use crate::spool::Spool;

/// The grains of a range of ids.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Slice {
    /// It has all the bodies, and the histories whose first end is in the slice. Those of the bodies
    /// are in the last slice.
    pub state: State,
    /// The grain and the load of each contact that ends here, but belongs to another slice.
    pub borne: Vec<(u32, f64)>,
    /// The ids and positions of the other slices' grains that the histories name, in order.
    pub partners: Vec<(u32, Point)>,
}

impl Slice {
    /// The position of one of its grains or partners.
    pub fn position_of(&self, id: u32) -> Option<Point> {
        let own = self.state.place_of(id).map(|place| self.state.grains[place].position);
        own.or_else(|| {
            Some(self.partners[self.partners.binary_search_by_key(&id, |it| it.0).ok()?].1)
        })
    }
}

impl From<State> for Slice {
    fn from(state: State) -> Self {
        Self { state, ..Self::default() }
    }
}

/// The slices are in the order of their ids. On one rank there is only one.
pub struct Bed {
    slices: Spool<Slice>,
    grains: usize,
}

impl Default for Bed {
    fn default() -> Self {
        Self { slices: Spool::new(1), grains: 0 }
    }
}

impl From<State> for Bed {
    fn from(state: State) -> Self {
        let mut bed = Self::default();
        bed.push(state.into());
        bed
    }
}

impl Bed {
    pub fn push(&mut self, slice: Slice) {
        self.grains += slice.state.grains.len();
        self.slices.push(slice);
    }

    /// Adds a state to the last slice, unless that would then have more than `size` grains.
    pub fn join(&mut self, state: State, size: usize) {
        match self.slices.last_mut().map(|last| &mut last.state) {
            Some(last) if last.grains.is_empty() => {
                self.grains += state.grains.len();
                *last = state;
            }
            Some(last) if last.grains.len() + state.grains.len() <= size => {
                self.grains += state.grains.len();
                last.join(state);
            }
            _ => self.push(state.into()),
        }
    }

    pub fn grain_count(&self) -> usize {
        self.grains
    }

    pub fn bodies(&self) -> &[Body] {
        self.slices.last().map_or(&[], |last| &last.state.bodies)
    }

    pub fn columns(&self) -> &[Column] {
        self.slices.last().map_or(&[], |last| &last.state.columns.used)
    }

    /// Visits the slices on behalf of a file's writer.
    pub fn write(&self, visit: impl FnMut(&Slice) -> std::io::Result<()>) -> std::io::Result<()> {
        self.slices.write(visit)
    }

    pub fn each(&self, visit: impl FnMut(&Slice) -> Result<()>) -> Result<()> {
        self.slices.each(visit)
    }

    pub fn look(&self, mut visit: impl FnMut(&State)) -> Result<()> {
        self.each(|slice| {
            visit(&slice.state);
            Ok(())
        })
    }

    pub fn edited(mut self, mut edit: impl FnMut(&mut State)) -> Result<Self> {
        if let (1, Some(only)) = (self.slices.count(), self.slices.last_mut()) {
            edit(&mut only.state);
            return Ok(self);
        }
        let slices = self.slices.mapped(|mut slice| {
            edit(&mut slice.state);
            slice
        })?;
        Ok(Self { slices, ..self })
    }

    /// All slices as one state.
    pub fn whole(&self) -> Result<Cow<'_, State>> {
        if let (1, Some(only)) = (self.slices.count(), self.slices.last()) {
            return Ok(Cow::Borrowed(&only.state));
        }
        let mut whole = None::<State>;
        self.look(|state| match &mut whole {
            Some(whole) => whole.join(state.clone()),
            None => whole = Some(state.clone()),
        })?;
        Ok(Cow::Owned(whole.unwrap_or_default()))
    }

    /// What [`State::hash`] gives for the whole.
    pub fn hash(&self) -> Result<u64> {
        let mut digest = Digest::default();
        self.look(|state| digest.add_grains(state))?;
        digest.add_bodies(self.bodies());
        for add in Digest::HISTORIES {
            self.look(|state| add(&mut digest, state))?;
        }
        for &column in self.columns().iter().filter(|it| it.declaration().is_result) {
            self.look(|state| digest.add_reals(state.columns.of(column)))?;
        }
        Ok(digest.value())
    }
}
