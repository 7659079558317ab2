// The quantities of a sphere that the statistics need.

import package::base::params::params;
import package::base::point::{Point, radius_of};
import package::host::constants::SPIN_MOBILITY;
import package::state::grains::{motions, positions_low};

// x: twice the grain's kinetic energy per unit mass. y: the square of its speed over radius.
fn squares_of(grain: u32) -> vec2<f32> {
    let motion = motions[grain];
    let speed = dot(motion.velocity, motion.velocity);
    let radius = radius_of(positions_low[grain]);
    return vec2(speed + dot(motion.spin, motion.spin) / SPIN_MOBILITY, speed / (radius * radius));
}

fn acceleration_at(grain: u32, position: Point) -> vec3<f32> {
    return params.gravity;
}
