// The buffers of the walls and the free bodies, which many stages read.

import package::base::ids::{body_of, is_body, is_wall, surface_of};
import package::base::params::params;
import package::base::point::{Point, offset};
import package::base::status::{raise, status};
import package::host::buffers::{BODIES_BUFFER, SURFACES_BUFFER};
import package::host::constants::{NO_ROW, OVERRUN, SURFACE};
import package::host::variant::HAS_PRESSES;
import package::physics::collision::surface::{Surface, surface_distance};
import package::physics::collision::wall::anchor_of;
import package::physics::dynamics::body::{Body, position_of};
import package::physics::dynamics::rotation::{rotated, unrotated};

@group(0) @binding(SURFACES_BUFFER) var<storage, read_write> surfaces: array<Surface>;
@group(0) @binding(BODIES_BUFFER) var<storage, read_write> bodies: array<Body>;

// The gradient (xyz) and the value (w) of the signed distance from a surface. If the surface is a
// wall's, that wall must be fixed and must not be a mesh.
fn distance_from(partner: u32, point: Point) -> vec4<f32> {
    let surface = surfaces[partner - SURFACE];
    if !is_body(partner) {
        return surface_distance(surface, offset(point, anchor_of(surface)));
    }
    let body = bodies[body_of(partner)];
    let local = surface_distance(surface, unrotated(body.orientation, offset(point, position_of(body))));
    return vec4(rotated(body.orientation, local.xyz), local.w);
}

// Stores a body whose points have moved by up to `path`, and subtracts that from the distance it
// may still move in this epoch.
fn store_body(index: u32, moved_body: Body, path: f32) {
    var body = moved_body;
    body.room -= path;
    bodies[index] = body;
    raise(OVERRUN, -body.room / params.least_radius);
    if body.room < path + params.margin * params.least_radius {
        atomicStore(&status.is_exhausted, 1u);
    }
}

// Whether an end has a wall's name, as a press has too.
fn bears_loads(end: u32) -> bool {
    return is_wall(end) || (HAS_PRESSES && is_body(end) && surfaces[surface_of(end)].wall != NO_ROW);
}
