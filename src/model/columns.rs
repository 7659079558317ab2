//! Optional per-grain quantities, which are stored only in the scenes that need them.
//!
//! A column that is declared here is sorted with the grains, moved to and from a GPU, handed to
//! daughter cells and to recycled grains, and kept in checkpoints.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

use super::grain::Grain;
use super::vector::V3;
use super::{Model, ROOM_TEMPERATURE};

pub struct Declaration {
    /// The column's name in checkpoints and results. Shaders find its index in `NAME_COLUMN`.
    pub name: &'static str,
    /// Whether users see the column. It is then in SI units, counts in the state hash, is written
    /// to `final.csv` and the frames, and passes to a changed scene that starts from a checkpoint.
    pub is_result: bool,
    pub is_used: fn(&Model) -> bool,
    /// The value of a grain that has just been made.
    pub initial: fn(&Model, &Grain<f64>) -> f64,
}

macro_rules! columns {
    ($($(#[doc = $about:literal])* $(#[cfg($only:meta)])? $column:ident $fields:tt)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
        pub enum Column {
            $($(#[doc = $about])* $(#[cfg($only)])? $column,)*
        }

        impl Column {
            pub const ALL: &[Self] = &[$($(#[cfg($only)])? Self::$column),*];

            pub fn declaration(self) -> Declaration {
                match self {
                    $($(#[cfg($only)])? Self::$column => Declaration $fields,)*
                }
            }
        }
    };
}

columns! {
    /// One for a daughter cell that has yet to take its first step, and zero otherwise.
    Newborn {
        name: "newborn",
        is_result: false,
        is_used: |model| model.fastest_growth() > 0.0,
        initial: |_, _| 0.0,
    }
    /// The force that the user applies to the grain, in world axes.
    ForceX {
        name: "force_x",
        is_result: false,
        is_used: |model| model.is_pushed,
        initial: |_, _| 0.0,
    }
    ForceY {
        name: "force_y",
        is_result: false,
        is_used: |model| model.is_pushed,
        initial: |_, _| 0.0,
    }
    ForceZ {
        name: "force_z",
        is_result: false,
        is_used: |model| model.is_pushed,
        initial: |_, _| 0.0,
    }
    /// The torque that the user applies to the grain, in world axes.
    TorqueX {
        name: "torque_x",
        is_result: false,
        is_used: |model| model.is_pushed,
        initial: |_, _| 0.0,
    }
    TorqueY {
        name: "torque_y",
        is_result: false,
        is_used: |model| model.is_pushed,
        initial: |_, _| 0.0,
    }
    TorqueZ {
        name: "torque_z",
        is_result: false,
        is_used: |model| model.is_pushed,
        initial: |_, _| 0.0,
    }
    /// The work that the applied torque has done in the epoch.
    TorqueWork {
        name: "torque_work",
        is_result: false,
        is_used: |model| model.is_pushed,
        initial: |_, _| 0.0,
    }
    /// The packing fraction round the grain, at the start of the epoch.
    Crowding {
        name: "crowding",
        is_result: false,
        is_used: |model| model.fluid.is_some(),
        initial: |_, _| 0.0,
    }
    /// The fluid's force on the grain in the next step, buoyancy included.
    DragX {
        name: "drag_x",
        is_result: false,
        is_used: |model| model.fluid.is_some(),
        initial: |_, _| 0.0,
    }
    DragY {
        name: "drag_y",
        is_result: false,
        is_used: |model| model.fluid.is_some(),
        initial: |_, _| 0.0,
    }
    DragZ {
        name: "drag_z",
        is_result: false,
        is_used: |model| model.fluid.is_some(),
        initial: |_, _| 0.0,
    }
    DragTorqueX {
        name: "drag_torque_x",
        is_result: false,
        is_used: |model| model.fluid.is_some(),
        initial: |_, _| 0.0,
    }
    DragTorqueY {
        name: "drag_torque_y",
        is_result: false,
        is_used: |model| model.fluid.is_some(),
        initial: |_, _| 0.0,
    }
    DragTorqueZ {
        name: "drag_torque_z",
        is_result: false,
        is_used: |model| model.fluid.is_some(),
        initial: |_, _| 0.0,
    }
    /// The fluid's work in the epoch, and in the first half of the next step.
    FluidWork {
        name: "fluid_work",
        is_result: false,
        is_used: |model| model.fluid.is_some(),
        initial: |_, _| 0.0,
    }
    /// In kelvin.
    Temperature {
        name: "temperature",
        is_result: true,
        is_used: |model| model.has_heat,
        initial: |_, _| ROOM_TEMPERATURE,
    }
    /// A change of temperature that is still too small for single precision to add.
    TemperatureRest {
        name: "temperature_rest",
        is_result: false,
        is_used: |model| model.has_heat,
        initial: |_, _| 0.0,
    }
    /// Zero, or one more than the grain's number among the copies in its rank's halo. It is
    /// negative for a ghost.
    HaloCopy {
        name: "halo_copy",
        is_result: false,
        is_used: |model| model.is_shared,
        initial: |_, _| 0.0,
    }
    /// A label that tells whether a value has stayed with its grain.
    #[cfg(test)]
    Tracer {
        name: "tracer",
        is_result: true,
        is_used: |model| model.materials.iter().any(|material| material.name == "traced"),
        initial: |_, grain| f64::from(grain.id) + 0.5,
    }
}

impl Column {
    /// The first of the three columns of the force, and of the torque.
    pub const FORCE: Self = Self::ForceX;
    pub const TORQUE: Self = Self::TorqueX;
    pub const DRAG: Self = Self::DragX;
    pub const DRAG_TORQUE: Self = Self::DragTorqueX;

    pub fn used_by(model: &Model) -> Vec<Self> {
        Self::ALL.iter().copied().filter(|column| (column.declaration().is_used)(model)).collect()
    }
}

/// The values of some columns, with a row for each grain.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Columns<R> {
    pub used: Vec<Column>,
    pub values: Vec<R>,
}

impl<R: Copy> Columns<R> {
    #[inline]
    fn index_of(&self, column: Column) -> Option<usize> {
        self.used.iter().position(|&used| used == column)
    }

    pub fn row(&self, place: usize) -> &[R] {
        &self.values[place * self.used.len()..][..self.used.len()]
    }

    pub fn row_mut(&mut self, place: usize) -> &mut [R] {
        &mut self.values[place * self.used.len()..][..self.used.len()]
    }

    /// The value of the grain at `place`, if the column is in use.
    #[inline]
    pub fn get(&self, column: Column, place: usize) -> Option<R> {
        Some(self.values[self.index_of(column)? + place * self.used.len()])
    }

    /// The values of three columns from `first` on, if they are in use.
    #[inline]
    pub fn vector(&self, first: Column, place: usize) -> Option<V3<R>> {
        let values = &self.values[self.index_of(first)? + place * self.used.len()..];
        Some(V3::new(values[0], values[1], values[2]))
    }

    pub fn set_vector(&mut self, first: Column, place: usize, vector: V3<R>) {
        if let Some(index) = self.index_of(first) {
            self.row_mut(place)[index..index + 3].copy_from_slice(&vector.to_array());
        }
    }

    /// Does nothing if the column is not in use.
    pub fn set(&mut self, column: Column, place: usize, value: R) {
        if let Some(index) = self.index_of(column) {
            self.values[index + place * self.used.len()] = value;
        }
    }

    pub fn fill(&mut self, column: Column, value: R) {
        if let Some(index) = self.index_of(column) {
            self.values.chunks_mut(self.used.len()).for_each(|row| row[index] = value);
        }
    }

    /// Adds a row that repeats the one at `place`.
    pub fn push_copy(&mut self, place: usize) {
        let width = self.used.len();
        self.values.extend_from_within(place * width..(place + 1) * width);
    }

    /// The rows at `places`, in that order.
    pub fn picked(&self, places: impl Iterator<Item = usize>) -> Self {
        let places = places.take_while(|_| !self.used.is_empty());
        let values = places.flat_map(|place| self.row(place)).copied().collect();
        Self { used: self.used.clone(), values }
    }

    pub fn map<M>(&self, convert: impl Fn(R) -> M) -> Columns<M> {
        Columns {
            used: self.used.clone(),
            values: self.values.iter().copied().map(convert).collect(),
        }
    }

    /// The columns that users see.
    pub fn results(&self) -> impl Iterator<Item = Column> {
        self.used.iter().copied().filter(|column| column.declaration().is_result)
    }

    /// The values of one column, grain by grain.
    pub fn of(&self, column: Column) -> impl Iterator<Item = R> + Clone {
        let values = self
            .index_of(column)
            .map_or(&[][..], |index| self.values.get(index..).unwrap_or_default());
        values.iter().step_by(self.used.len().max(1)).copied()
    }

    pub fn bytes(&self) -> u64 {
        (self.values.capacity() * size_of::<R>()) as u64
    }
}

impl Columns<f64> {
    /// The columns that `model` uses, at their initial values.
    pub fn new(model: &Model, grains: &[Grain<f64>]) -> Self {
        let mut columns = Self { used: Column::used_by(model), values: Vec::new() };
        grains.iter().for_each(|grain| columns.push_initial(model, grain));
        columns
    }

    pub fn push_initial(&mut self, model: &Model, grain: &Grain<f64>) {
        self.values.extend(self.used.iter().map(|it| (it.declaration().initial)(model, grain)));
    }

    /// Copies the values of `column` from `other` into the rows from `first` on.
    pub fn take_over(&mut self, other: &Self, column: Column, first: usize) {
        (first..).zip(other.of(column)).for_each(|(place, value)| self.set(column, place, value));
    }
}
