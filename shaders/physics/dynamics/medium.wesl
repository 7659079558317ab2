// What acts on every shape: drag, and confinement to a plane.

import package::base::params::params;

fn is_confined() -> bool {
    return dot(params.medium.freedom, params.medium.freedom) < 2.5;
}

fn has_drag() -> bool {
    return params.medium.drag > 0.0;
}

// One for each axis about which solids may rotate, and zero for the others.
fn pivots() -> vec3<f32> {
    return select(params.medium.freedom, 1.0 - params.medium.freedom, is_confined());
}
