// Restitution: the part of a row that makes a contact rebound.

import package::host::constants::TINY;
import package::host::variant::HAS_LAWS;
import package::physics::number::across;

// Caps the normal impulse `aim` that a row asks for. `bounce` holds how much the bias has been
// lowered, and the cap on the rebound's impulse. `rate` is the derivative of `aim` with respect to
// the bias.
fn bounce_limit(aim: f32, rate: f32, bounce: vec2<f32>) -> f32 {
    if HAS_LAWS {
        return max(rate * bounce.x + aim, min(aim, bounce.y));
    }
    return aim;
}

// Friction that reverses the slip of an off-centre impact would add energy to a rebound at Newton's
// speed. Returns the speed to subtract from the rebound. `slips` is the sum of the relative
// velocities before the impact and now.
fn backlash(row: vec4<f32>, impulse: vec3<f32>, slips: vec3<f32>) -> f32 {
    return max(min(dot(across(impulse, row.xyz), slips) / max(dot(impulse, row.xyz), TINY), -row.w), 0.0);
}
