// A collider id names one end of a pair: a grain, a part of a body, or a surface.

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

// A body's surface has the number of a part in its upper bits.
fn surface_of(partner: u32) -> u32 {
    return select(partner - SURFACE, partner % (1u << PART_SHIFT), HAS_BODIES);
}

// Of a marker, or of a surface that is not a wall's.
fn body_of(end: u32) -> u32 {
    return select((end - BODY_COLLIDER) / COLLIDERS_PER_BODY, surface_of(end) - params.walls, is_surface(end));
}

// The slots of the grains come first, then those of the bodies, and then the copies: first those of
// walls, if they have any.
fn owner_of(end: u32) -> u32 {
    return select(end, params.grains + body_of(end), is_body_collider(end) || is_body(end));
}

fn first_sub_body() -> u32 {
    return params.grains + params.bodies;
}
