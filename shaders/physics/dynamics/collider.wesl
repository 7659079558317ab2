// How a shape moves in a step: with inertia or under drag, freely or in a plane.

import package::base::params::params;
import package::base::point::{Point, moved, offset, quanta};
import package::host::constants::{LARGEST_SWEPT_RADIUS, TINY};
import package::physics::collision::solid::{
    Grain, Solid, form_of, grows, scale_of, solid_of, swing_of,
};
import package::physics::collision::surface::Surface;
import package::physics::collision::wall::anchor_of;
import package::physics::contact::jacobian::{InertiaFrame, wall_inertia_frame};
import package::physics::dynamics::body::{Body, position_of};
import package::physics::dynamics::growth::{birth_turn, grain_of_radius, grown};
import package::physics::dynamics::medium::{has_drag, is_confined, pivots};
import package::physics::dynamics::motion::Motion;
import package::physics::dynamics::rotation::{Tumble, tumbled, turned, unrotated};

struct Collider {
    // The solid at the start of a step, and later in its trial pose.
    solid: Solid,
    inertia_frame: InertiaFrame,
    // The predicted velocity, and how far the surface may end from the middle of that path.
    velocity: vec3<f32>,
    speculative_margin: f32,
    // The displacement of the centre, and how far rotation and growth move the surface. Both are
    // first predicted, and later measured to the trial pose.
    path: vec3<f32>,
    rotation_bound: f32,
    // The predicted rotation vector of the step. It is zero under drag, where no rotation carries
    // over.
    turn: vec3<f32>,
    // How far each end of a capsule grows in the step.
    stretch: f32,
    // For a part of a body, the vector from the body's centre to the part's.
    lead: vec3<f32>,
    // The true inverse mass, since under drag the solver's is a mobility. A part has its body's
    // `inverse_mechanism_mass`.
    inverse_mass: f32,
}

fn body_as_grain(body: Body) -> Grain {
    let spin = body.angular_velocity * body.outer_radius;
    return Grain(position_of(body), body.orientation, body.velocity, body.outer_radius, spin, body.inverse_mass, 0u, body.form);
}

fn inner_of(grain: Grain) -> f32 {
    return form_of(grain).inner * scale_of(form_of(grain), grain.radius);
}

fn gyration_of(grain: Grain) -> vec3<f32> {
    return form_of(grain).gyration * (grain.radius / form_of(grain).outer);
}

// The acceleration that gravity, the applied force and the fields would give a grain with inertia.
fn acceleration_of(grain: Grain) -> vec3<f32> {
    let medium = params.medium;
    let field = offset(grain.position, Point(medium.anchor_low, medium.anchor_high)) * medium.gradient + medium.pull;
    return (params.gravity + (form_of(grain).force + field) * grain.inverse_mass) * medium.freedom;
}

fn inertia_frame_of(grain: Grain) -> InertiaFrame {
    let upright = vec4(1.0, 0.0, 0.0, 0.0);
    if has_drag() {
        return InertiaFrame(upright, pivots() * (sqrt(3.0) / grain.radius));
    }
    if is_confined() {
        return InertiaFrame(upright, pivots() / length(unrotated(grain.orientation, pivots()) * gyration_of(grain)));
    }
    return InertiaFrame(grain.orientation, 1.0 / gyration_of(grain));
}

fn collider_unconstrained(grain: Grain, is_newborn: bool, inertia_frame: InertiaFrame) -> Motion {
    var it = Motion(grain.velocity + acceleration_of(grain) * params.seconds, grain.inverse_mass, grain.spin / grain.radius, 0.0);
    if has_drag() {
        let mobility = 0.5 / (params.medium.drag * grain.radius);
        let drift = acceleration_of(grain) * (mobility / grain.inverse_mass);
        it = Motion(drift, mobility / params.seconds, birth_turn(grain, is_newborn) / params.seconds, 0.0);
    }
    it.spin = select(vec3(0.0), unrotated(inertia_frame.frame, it.spin) / max(inertia_frame.inverse, vec3(TINY)), inertia_frame.inverse > vec3(0.0));
    return it;
}

// How far the grain's surface moves in `seconds` by rotation and growth alone.
fn rotation_bound_of(grain: Grain, seconds: f32) -> f32 {
    let form = form_of(grain);
    return length(grain.spin) * seconds / grain.radius * swing_of(form, grain.radius) + grown(form, grain.radius, seconds);
}

fn collider_of(grain: Grain) -> Collider {
    let solid = solid_of(grain);
    let velocity = select(grain.velocity + acceleration_of(grain) * params.seconds, grain.velocity, has_drag());
    let rotation_bound = rotation_bound_of(grain, params.seconds);
    let speculative_margin = length(velocity) * 0.5 * params.seconds + params.margin * solid.inner + rotation_bound;
    let turn = grain.spin * select(params.seconds / grain.radius, 0.0, has_drag());
    let stretch = grown(form_of(grain), grain.radius, params.seconds);
    return Collider(solid, inertia_frame_of(grain), velocity, speculative_margin, velocity * params.seconds, rotation_bound, turn, stretch, vec3(0.0), grain.inverse_mass);
}

// A wall's motion near the solid `met`, as a collider whose own solid is empty.
fn collider_of_wall(wall: Surface, met: Solid) -> Collider {
    let velocity = wall.velocity + cross(wall.spin, offset(met.position, anchor_of(wall)));
    let rotation_bound = length(wall.spin) * params.seconds * (length(met.size) + met.inner);
    return Collider(Solid(), wall_inertia_frame(), velocity, rotation_bound, velocity * params.seconds, rotation_bound, vec3(0.0), 0.0, vec3(0.0), 0.0);
}

// The sphere that the grain stays inside during an epoch: the offset of its centre, with its radius
// in `w`.
fn collider_swept_sphere(grain: Grain) -> vec4<f32> {
    let fall = select(acceleration_of(grain) * params.fall_per_gravity, vec3(0.0), has_drag());
    let half_path = 0.5 * (fall + grain.velocity * params.epoch_seconds);
    let room = params.skin * inner_of(grain) + length(half_path) + rotation_bound_of(grain, params.epoch_seconds);
    return vec4(half_path, min(grain.radius + room, LARGEST_SWEPT_RADIUS));
}

// The grain after a step with this motion.
fn collider_advanced(grain: Grain, inertia_frame: InertiaFrame, motion: Motion) -> Grain {
    var tumble = Tumble(grain.orientation, motion.spin * inertia_frame.inverse);
    if has_drag() || is_confined() {
        tumble.orientation = turned(grain.orientation, tumble.angular_velocity * params.seconds);
    } else {
        tumble = tumbled(grain.orientation, inertia_frame.inverse * inertia_frame.inverse, motion.spin * gyration_of(grain));
    }
    var next = grain;
    if grows(form_of(grain)) {
        next = grain_of_radius(grain, grain.radius + grown(form_of(grain), grain.radius, params.seconds));
    }
    next.position = moved(grain.position, quanta(motion.velocity * params.seconds));
    next.orientation = tumble.orientation;
    next.velocity = motion.velocity;
    next.spin = tumble.angular_velocity * next.radius;
    return next;
}

// How much the growth in one step closes a gap, at a contact with this `arm` and `outward` normal.
fn growth_along(collider: Collider, arm: vec3<f32>, outward: vec3<f32>) -> f32 {
    if collider.stretch == 0.0 {
        return 0.0;
    }
    let axis = collider.solid.axes[2];
    return collider.stretch * dot(arm - outward * collider.solid.inner, axis) / max(collider.solid.size.z, TINY) * dot(outward, axis);
}

// The predicted velocity of the point at `arm` from the centre of mass.
fn collider_velocity_at(collider: Collider, arm: vec3<f32>) -> vec3<f32> {
    return collider.velocity + cross(collider.turn, arm) / params.seconds;
}

// How far the rotation, taken as a straight line, moves a ball at `centre` along `outward`, and how
// far the true arc falls short of that.
fn arc_of(collider: Collider, centre: vec3<f32>, outward: vec3<f32>) -> vec2<f32> {
    let chord = cross(collider.turn, centre);
    return vec2(dot(chord, outward), -0.5 * dot(cross(collider.turn, chord), outward));
}

// The extra gap for a row without load, so that a ball that only swings past does not strike.
fn leeway(width: f32, arcs: vec2<f32>) -> f32 {
    return max(min(2.0 * (arcs.x - width), arcs.y), 0.0);
}
