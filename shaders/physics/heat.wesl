// The flow of heat through a contact, and from a fluid. Each grain has one temperature throughout.

import package::base::params::params;
import package::host::constants::{KELVIN_QUANTUM, PI, TINY};
import package::physics::fluid::diameter_of;

// The conductance of Hertz's contact area under a load. `conduction` is that of the pair's law.
fn conductance(conduction: f32, load: f32, radii: vec2<f32>) -> f32 {
    return conduction * pow(load / (1.0 / radii.x + 1.0 / radii.y), 1.0 / 3.0);
}

// The conductance between a grain and the fluid, by Gunn's correlation.
fn film(slip: f32, volume: f32, packing: f32) -> f32 {
    let it = params.fluid;
    let diameter = diameter_of(volume);
    let voids = 1.0 - packing;
    let reynolds = max(it.density * slip * diameter / it.viscosity, TINY);
    let nusselt = (7.0 - 10.0 * voids + 5.0 * voids * voids) * (1.0 + 0.7 * pow(reynolds, 0.2) * it.prandtl_root)
        + (1.33 - 2.4 * voids + 1.2 * voids * voids) * pow(reynolds, 0.7) * it.prandtl_root;
    return PI * nusselt * it.conductivity * diameter;
}

// A temperature (x) and its rest (y), after a gain.
fn warmed(now: vec2<f32>, gain: f32) -> vec2<f32> {
    let whole = round((now.y + gain) / KELVIN_QUANTUM) * KELVIN_QUANTUM;
    return vec2(now.x + whole, now.y + gain - whole);
}
