// The force and the torque that a user or a fluid applies to one grain.

import package::base::params::params;
import package::host::constants::SPIN_MOBILITY;
import package::host::variant::{
    COLUMN_COUNT, DRAG_TORQUE_X_COLUMN, DRAG_X_COLUMN, FORCE_X_COLUMN, HAS_FLUID, TORQUE_X_COLUMN,
};
import package::physics::contact::jacobian::InertiaFrame;
import package::physics::dynamics::motion::Motion;
import package::physics::dynamics::rotation::unrotated;
import package::state::columns::vector_at;

struct Push {
    force: vec3<f32>,
    torque: vec3<f32>,
}

// All that pushes a grain. It is zero for a body.
fn push_at(owner: u32) -> Push {
    let applied = push_applied(owner);
    if !HAS_FLUID || owner >= params.grains {
        return applied;
    }
    let drag = push_of_fluid(owner);
    return Push(applied.force + drag.force, applied.torque + drag.torque);
}

fn push_of_fluid(grain: u32) -> Push {
    return Push(vector_at(DRAG_X_COLUMN, grain), vector_at(DRAG_TORQUE_X_COLUMN, grain));
}

// The rate at which a push does work.
fn push_power(it: Push, velocity: vec3<f32>, angular_velocity: vec3<f32>) -> f32 {
    return dot(it.force, velocity) + dot(it.torque, angular_velocity);
}

// What the user applies.
fn push_applied(owner: u32) -> Push {
    if FORCE_X_COLUMN >= COLUMN_COUNT || owner >= params.grains {
        return Push();
    }
    return Push(vector_at(FORCE_X_COLUMN, owner), vector_at(TORQUE_X_COLUMN, owner));
}

// A sphere's motion, with what a step of the push adds to it.
fn on_sphere(it: Push, motion: Motion, radius: f32) -> Motion {
    if FORCE_X_COLUMN >= COLUMN_COUNT && !HAS_FLUID {
        return motion;
    }
    let gain = motion.inverse_mass * params.seconds;
    return Motion(motion.velocity + it.force * gain, motion.inverse_mass, motion.spin + it.torque * (gain * SPIN_MOBILITY / radius), 0.0);
}

// The same for a shape's motion in the solver's form, whether it has inertia or drag.
fn on_shape(it: Push, motion: Motion, frame: InertiaFrame) -> Motion {
    if FORCE_X_COLUMN >= COLUMN_COUNT && !HAS_FLUID {
        return motion;
    }
    let gain = motion.inverse_mass * params.seconds;
    let torque = unrotated(frame.frame, it.torque) * frame.inverse;
    return Motion(motion.velocity + it.force * gain, motion.inverse_mass, motion.spin + torque * gain, 0.0);
}
