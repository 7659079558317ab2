// The quantities of a shape that the statistics need.

import package::base::point::Point;
import package::base::status::raise;
import package::host::constants::{SPHERE, TOP_TURN};
import package::physics::collision::solid::{form_of, grain_from, swing_of};
import package::physics::dynamics::collider::{acceleration_of, gyration_of, inner_of};
import package::physics::dynamics::rotation::unrotated;
import package::state::grains::{
    form_numbers, is_removed, motions, orientations, positions_high, positions_low, tags,
};

// x: twice the grain's kinetic energy per unit mass. y: the square of its speed over radius. This
// also raises `TOP_TURN`, the highest angular speed.
fn squares_of(at: u32) -> vec2<f32> {
    let grain = grain_from(positions_low[at], positions_high[at], orientations[at], motions[at], form_numbers[at]);
    let rate = grain.spin / grain.radius;
    let angular_part = unrotated(grain.orientation, rate) * gyration_of(grain);
    let speed_over_radius = (length(grain.velocity) + length(rate) * swing_of(form_of(grain), grain.radius)) / inner_of(grain);
    raise(TOP_TURN, select(length(rate), 0.0, form_of(grain).kind == SPHERE || is_removed(tags[at])));
    return vec2(dot(grain.velocity, grain.velocity) + dot(angular_part, angular_part), speed_over_radius * speed_over_radius);
}

fn acceleration_at(at: u32, position: Point) -> vec3<f32> {
    var grain = grain_from(positions_low[at], positions_high[at], orientations[at], motions[at], form_numbers[at]);
    grain.position = position;
    return acceleration_of(grain);
}
