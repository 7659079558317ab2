// What the census needs to know of a sphere.

import package::base::params::params;
import package::base::point::{Point, radius_of};
import package::host::constants::SPIN_MOBILITY;
import package::state::grains::{motions, positions_low};

// Twice its kinetic energy over its mass, and the square of its pace.
fn squares_of(grain: u32) -> vec2<f32> {
    let motion = motions[grain];
    let speed = dot(motion.velocity, motion.velocity);
    let radius = radius_of(positions_low[grain]);
    return vec2(speed + dot(motion.spin, motion.spin) / SPIN_MOBILITY, speed / (radius * radius));
}

fn acceleration_at(grain: u32, position: Point) -> vec3<f32> {
    return params.gravity;
}
