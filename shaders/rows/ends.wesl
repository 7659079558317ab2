// The radii, masses and material properties of a pair, as the contact laws need them.

import package::base::ids::{is_surface, is_wall};
import package::broadphase::pairs::Pair;
import package::host::constants::FAR;
import package::physics::contact::spring::{PairProperties, hertz_stiffness};
@if(shapes) import package::rows::ends_of_shapes::{inner_at, inverse_backing_at, is_box_at};
@else import package::rows::ends_of_spheres::{inner_at, inverse_backing_at, is_box_at};

fn radii_of_pair(pair: Pair) -> vec2<f32> {
    var radii = vec2(inner_at(pair.grain), FAR);
    if !is_wall(pair.partner) {
        radii.y = inner_at(pair.partner);
    }
    return radii;
}

// The radii of curvature of the two ends. A box counts as flat, as a wall does.
fn curvature_radii_of(pair: Pair) -> vec2<f32> {
    let is_flat = vec2(is_box_at(pair.grain), is_wall(pair.partner) || is_box_at(pair.partner));
    return select(radii_of_pair(pair), vec2(FAR), is_flat);
}

fn inverse_mass_of_pair(pair: Pair) -> f32 {
    var inverse_mass = inverse_backing_at(pair.grain);
    if !is_wall(pair.partner) {
        inverse_mass += inverse_backing_at(pair.partner);
    }
    return inverse_mass;
}

// `moduli` is the pair's modulus and damping.
fn properties_of(pair: Pair, moduli: vec2<f32>) -> PairProperties {
    let radii = radii_of_pair(pair);
    let width = 2.0 * min(radii.x, radii.y);
    return PairProperties(inverse_mass_of_pair(pair), width, is_surface(pair.partner), hertz_stiffness(moduli.x, curvature_radii_of(pair)), moduli.y);
}
