// The part of a row that makes a contact rebound.

import package::host::constants::TINY;
import package::host::variant::HAS_LAWS;
import package::physics::number::across;

// `bounce` is what the bias has been lowered by, and the most impulse that may take. `rate` is the
// change of `aim` with the bias.
fn bounce_limit(aim: f32, rate: f32, bounce: vec2<f32>) -> f32 {
    if HAS_LAWS {
        return max(rate * bounce.x + aim, min(aim, bounce.y));
    }
    return aim;
}

// Friction that turns an off-centre blow round would add energy to a bounce at Newton's speed.
// Returns the speed that must come off that. `slips` is the sum of the velocities before and now.
fn backlash(row: vec4<f32>, impulse: vec3<f32>, slips: vec3<f32>) -> f32 {
    return max(min(dot(across(impulse, row.xyz), slips) / max(dot(impulse, row.xyz), TINY), -row.w), 0.0);
}
