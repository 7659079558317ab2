// The walls and the free bodies, which many stages measure against.

@group(0) @binding(40) var<storage, read> surfaces: array<Surface>;
@group(0) @binding(41) var<storage, read_write> bodies: array<Body>;

// The direction in which the signed distance from a partner's surface grows, and that distance.
// A wall must stand still, and be no mesh.
fn distance_from(partner: u32, point: Point) -> vec4<f32> {
    let surface = surfaces[partner - SURFACE];
    if !is_body(partner) {
        return surface_distance(surface, offset(point, anchor_of(surface)));
    }
    let body = bodies[body_of(partner)];
    let local = surface_distance(surface, unrotated(body.orientation, offset(point, position_of(body))));
    return vec4(rotated(body.orientation, local.xyz), local.w);
}

// Stores a body whose points have travelled by `path`, and takes that from its room.
fn store_body(index: u32, moved_body: Body, path: f32) {
    var body = moved_body;
    body.room -= path;
    bodies[index] = body;
    raise(OUTRUN, -body.room / params.least_radius);
    if body.room < path + params.margin * params.least_radius {
        atomicStore(&status.spent, 1u);
    }
}
