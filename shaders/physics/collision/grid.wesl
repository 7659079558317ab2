// The broadphase's spatial hash, with one level for each doubling of the swept sphere's radius.

import package::base::params::params;
import package::base::point::Point;
import package::host::constants::{FINEST_SHIFT, LEVELS};

fn level_for(radius: f32) -> u32 {
    var level = params.finest;
    while level + 1u < LEVELS && radius * f32(1u << (25u - FINEST_SHIFT)) > f32(1u << level) {
        level++;
    }
    return level;
}

fn bucket(level: u32, point: Point) -> u32 {
    let shift = vec3(FINEST_SHIFT + level);
    let cell = (point.low >> shift) | (bitcast<vec3<u32>>(point.high) << (32u - shift));
    let terms = cell * params.levels[level].strides;
    return (params.levels[level].origin + terms.x + terms.y + terms.z) & (params.buckets - 1u);
}
