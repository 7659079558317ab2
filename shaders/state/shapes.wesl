// The grains and bodies of a scene with shapes, and their colliders.

import package::base::ids::{body_of, first_sub_body, is_grain, is_surface};
import package::base::params::params;
import package::host::buffers::COLLIDERS_BUFFER;
import package::host::constants::{COLLIDERS_PER_BODY, PART_SHIFT};
import package::host::variant::HAS_BODIES;
import package::physics::collision::solid::{Grain, grain_from};
import package::physics::dynamics::collider::{Collider, body_as_grain, collider_advanced};
import package::physics::dynamics::motion::Motion;
import package::state::grains::{form_numbers, motions, orientations, positions_high, positions_low};
import package::state::solids::bodies;

// One collider for each grain, then one for each body, then `most_parts` for each body's parts.
@group(0) @binding(COLLIDERS_BUFFER) var<storage, read_write> colliders: array<Collider>;

// The grain or body in slot `owner`. From `free_shapes` until `move_shapes`, a grain's motion is in
// the solver's form.
fn grain_at(owner: u32) -> Grain {
    if HAS_BODIES && owner >= params.grains {
        return body_as_grain(bodies[owner - params.grains]);
    }
    return grain_from(positions_low[owner], positions_high[owner], orientations[owner], motions[owner], form_numbers[owner]);
}

fn store_grain(place: u32, grain: Grain) {
    positions_low[place] = vec4(grain.position.low, bitcast<u32>(grain.radius));
    positions_high[place] = vec4(grain.position.high, i32(grain.id));
    orientations[place] = grain.orientation;
    motions[place] = Motion(grain.velocity, grain.inverse_mass, grain.spin, 0.0);
    form_numbers[place] = grain.form;
}

// The grain or body in slot `owner`, advanced by one step with its solved motion.
fn after_step(owner: u32) -> Grain {
    var grain = grain_at(owner);
    grain.inverse_mass = colliders[owner].inverse_mass;
    return collider_advanced(grain, colliders[owner].inertia_frame, motions[owner]);
}

fn part_place(body: u32, part: u32) -> u32 {
    return first_sub_body() + body * params.most_parts + part;
}

// The index in `colliders` of an end that is a grain or a part of a body.
fn collider_at(end: u32) -> u32 {
    let part = select(end, end >> PART_SHIFT, is_surface(end)) % COLLIDERS_PER_BODY;
    return select(end, part_place(body_of(end), part), HAS_BODIES && !is_grain(end));
}
