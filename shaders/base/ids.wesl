// Collider ids and solver slots.
//
// The two sides of a pair are its ends. A collider id names an end: a grain, a part of a body, or a
// surface. A slot is an entry of `motions`. The grains' slots come first, then the bodies', and
// then the sub-bodies'. If wall ends have slots, those come before the other sub-bodies.

import package::base::params::params;
import package::host::constants::{BODY_COLLIDER, COLLIDERS_PER_BODY, PART_SHIFT, SURFACE};
import package::host::variant::HAS_BODIES;

fn is_surface(partner: u32) -> bool {
    return partner >= SURFACE;
}

fn is_body_collider(end: u32) -> bool {
    return HAS_BODIES && end >= BODY_COLLIDER && end < SURFACE;
}

fn is_body(end: u32) -> bool {
    return HAS_BODIES && end >= SURFACE + params.walls;
}

fn is_wall(end: u32) -> bool {
    return is_surface(end) && !is_body(end);
}

fn is_grain(end: u32) -> bool {
    return end < BODY_COLLIDER;
}

// The index in `surfaces` of an id. The id of a body's surface has a part number in its upper bits.
fn surface_of(partner: u32) -> u32 {
    return select(partner - SURFACE, partner % (1u << PART_SHIFT), HAS_BODIES);
}

// The index of the body to which `end` belongs. It must be a body collider or a body's surface.
fn body_of(end: u32) -> u32 {
    return select((end - BODY_COLLIDER) / COLLIDERS_PER_BODY, surface_of(end) - params.walls, is_surface(end));
}

// The slot of the whole grain or body to which an end belongs. A wall's id is returned unchanged.
fn owner_of(end: u32) -> u32 {
    return select(end, params.grains + body_of(end), is_body_collider(end) || is_body(end));
}

// The first slot after those of the grains and bodies, and so also their number.
fn first_sub_body() -> u32 {
    return params.grains + params.bodies;
}
