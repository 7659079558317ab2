//! The unit styles of LAMMPS and LIGGGHTS.

use crate::io::import::lines::quoted;
use crate::scene::description::UnitStyle;

impl UnitStyle {
    const ALL: [Self; 4] = [Self::Si, Self::Cgs, Self::Micro, Self::Nano];

    pub fn name(self) -> &'static str {
        ["si", "cgs", "micro", "nano"][self as usize]
    }

    /// The number of the style's length units in a metre.
    pub(super) fn per_metre(self) -> f64 {
        [1.0, 1e2, 1e6, 1e9][self as usize]
    }

    /// The number of the style's time units in a second.
    pub(super) fn per_second(self) -> f64 {
        [1.0, 1.0, 1e6, 1e9][self as usize]
    }

    /// The style's unit of density, in kg/m³.
    pub(super) fn density(self) -> f64 {
        [1.0, 1e3, 1e3, 1e6][self as usize]
    }

    /// Reconciles the unit style that a file names with the one that the scene has `stated`, if
    /// any.
    pub(super) fn agreed(name: &str, stated: Option<Self>) -> Result<Option<Self>, String> {
        let named = Self::ALL.into_iter().find(|style| name.eq_ignore_ascii_case(style.name()));
        match (named, stated) {
            (Some(named), Some(stated)) if named != stated => Err(format!(
                "the file says that its units are `{}`, and the scene's `units` says `{}`; remove that key",
                named.name(),
                stated.name()
            )),
            (Some(_), _) => Ok(named),
            // Reduced units are whatever their user means by them.
            (None, _) if name.eq_ignore_ascii_case("lj") => Ok(stated),
            (None, _) => Err(format!(
                "the units are {}; write the file in `si`, `cgs`, `micro` or `nano`",
                quoted(name)
            )),
        }
    }
}
