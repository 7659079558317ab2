//! The features that a scene uses. The shaders get them as overrides, so that the code of unused
//! features is compiled away.

use std::fmt::Debug;

use crate::model::{Column, Model, Part};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub has_bodies: bool,
    pub has_meshes: bool,
    pub carries_meshes: bool,
    pub has_patches: bool,
    /// Whether a box could touch a mesh or a round wall.
    pub has_sheets: bool,
    pub has_moving_walls: bool,
    pub has_laws: bool,
    pub has_resistance: bool,
    pub has_moduli: bool,
    pub is_periodic: bool,
    /// Whether the contact laws must allow for forces besides gravity.
    pub is_forced: bool,
    pub has_fluid: bool,
    pub has_fixed_grains: bool,
    pub has_presses: bool,
    /// Whether some pairs that lie close are not listed.
    pub filters_pairs: bool,
    /// A bit for each [`Kind`] of shape in the scene, or zero in a scene of plain spheres.
    pub kinds: usize,
    /// A bit for each [`Column`] in use.
    pub columns: u64,
}

impl Variant {
    pub fn of(model: &Model) -> Self {
        let forms = model.shapes.iter().flat_map(|shapes| &shapes.forms);
        let kinds = forms.fold(0, |kinds, form| kinds | 1 << form.kind as usize);
        Self {
            has_bodies: !model.bodies.is_empty(),
            has_meshes: !model.meshes.is_empty(),
            carries_meshes: model.bodies.iter().flat_map(|body| &body.parts).any(Part::is_mesh),
            has_patches: model.has_patches(),
            has_sheets: model.has_sheets(),
            has_moving_walls: model.has_moving_walls(),
            has_laws: !model.laws.is_empty(),
            has_moduli: model.has_moduli(),
            has_resistance: model.has_resistance(),
            is_periodic: model.period.is_some(),
            is_forced: model.is_forced() && !model.laws.is_empty(),
            has_fluid: model.fluid.is_some(),
            has_fixed_grains: model.has_fixed_grains,
            has_presses: !model.presses.is_empty(),
            filters_pairs: model.filters_pairs(),
            kinds,
            columns: Column::used_by(model).iter().map(|&column| 1 << column as u32).sum(),
        }
    }

    /// Whether the wall end of each pair has a slot of its own, as a body's sub-body does.
    pub fn has_wall_slots(self) -> bool {
        self.has_moving_walls || (self.has_meshes && self.kinds == 0)
    }

    pub fn has_shapes(self) -> bool {
        self.kinds != 0
    }

    /// The name, the WGSL type and the value of each override.
    pub fn overrides(self) -> Vec<(String, &'static str, u32)> {
        let flags = [
            ("HAS_BODIES", self.has_bodies),
            ("HAS_SHAPES", self.has_shapes()),
            ("HAS_MESHES", self.has_meshes),
            ("HAS_MOVING_WALLS", self.has_moving_walls),
            ("HAS_TURNED_WALLS", self.has_moving_walls || self.carries_meshes),
            ("HAS_PATCHES", self.has_patches),
            ("HAS_WALL_SLOTS", self.has_wall_slots()),
            ("HAS_SHEETS", self.has_sheets),
            ("HAS_MODULI", self.has_moduli),
            ("HAS_LAWS", self.has_laws),
            ("HAS_RESISTANCE", self.has_resistance),
            ("IS_PERIODIC", self.is_periodic),
            ("IS_FORCED", self.is_forced),
            ("HAS_FLUID", self.has_fluid),
            ("HAS_FIXED_GRAINS", self.has_fixed_grains),
            ("HAS_PRESSES", self.has_presses),
            ("FILTERS_PAIRS", self.filters_pairs),
        ];
        let flags = flags.map(|(name, value)| (name.into(), "bool", value.into()));
        let counts = [("KINDS", self.kinds as u32), ("COLUMN_COUNT", self.columns.count_ones())];
        let counts = counts.map(|(name, value)| (name.into(), "u32", value));
        let places = Column::ALL.iter().map(|&column| {
            let bit = 1 << column as u32;
            let place = if self.columns & bit == 0 {
                u32::MAX
            } else {
                (self.columns & (bit - 1)).count_ones()
            };
            (format!("{}_COLUMN", column.declaration().name.to_uppercase()), "u32", place)
        });
        flags.into_iter().chain(counts).chain(places).collect()
    }
}
