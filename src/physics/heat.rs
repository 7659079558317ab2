//! The flow of heat through a contact, and from a fluid. Each grain has one temperature throughout.

use std::f64::consts::PI;

use super::fluid::diameter;
use crate::model::Fluid;

/// A temperature changes in whole numbers of this many kelvin, which single precision adds exactly.
pub const KELVIN_QUANTUM: f64 = 1.0 / 4096.0;

/// The conductance of Hertz's contact area under a load. `conduction` is that of the pair's law.
#[inline]
pub fn conductance(conduction: f64, load: f64, radii: [f64; 2]) -> f64 {
    conduction * (load / (radii[0].recip() + radii[1].recip())).cbrt()
}

/// The conductance between a grain and the fluid, by Gunn's correlation.
pub fn film(fluid: &Fluid, slip: f64, volume: f64, crowding: f64) -> f64 {
    let diameter = diameter(volume);
    let voids = 1.0 - crowding;
    let reynolds = fluid.density * slip * diameter / fluid.viscosity;
    let root = fluid.prandtl_root();
    let nusselt = (7.0 - 10.0 * voids + 5.0 * voids * voids)
        * (1.0 + 0.7 * reynolds.powf(0.2) * root)
        + (1.33 - 2.4 * voids + 1.2 * voids * voids) * reynolds.powf(0.7) * root;
    PI * nusselt * fluid.conductivity * diameter
}

/// A temperature and its rest, after a gain.
#[inline]
pub fn warmed([temperature, rest]: [f64; 2], gain: f64) -> [f64; 2] {
    let whole = ((rest + gain) / KELVIN_QUANTUM).round_ties_even() * KELVIN_QUANTUM;
    [temperature + whole, rest + gain - whole]
}
