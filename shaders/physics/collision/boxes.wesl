// The narrowphase of two boxes. Its contact points are the corners of the patch in which two faces
// meet, or the point where two edges cross.

import package::host::constants::{ASKEW, GONE, GRAZE, PARALLEL};
import package::narrowphase::collector::offer;
import package::physics::collision::query::{ContactPoint, query, query_inner};
import package::physics::collision::solid::Ball;
import package::physics::collision::wall::{in_own_axes, in_world_axes};
import package::physics::dynamics::rotation::axes_of;
import package::physics::number::{highest_of, sign_of};

// A box in world axes, measured from the centre of the searched solid.
struct OrientedBox {
    centre: vec3<f32>,
    axes: mat3x3<f32>,
    half: vec3<f32>,
}

// The corners of the contact patch, each with its gap in `w`.
var<private> corners: array<vec4<f32>, 12>;
var<private> corner_count: u32;

// The separating-axis test: `way`, signed to point towards `other`, with the gap along it in `w`.
fn parting(oriented_box: OrientedBox, other: OrientedBox, way: vec3<f32>) -> vec4<f32> {
    let ahead = dot(other.centre - oriented_box.centre, way);
    return vec4(way * sign_of(ahead), abs(ahead) - dot(abs(way * oriented_box.axes), oriented_box.half) - dot(abs(way * other.axes), other.half));
}

// The midpoint of the edge that is parallel to `axis` and lies furthest along `way`.
fn edge_of(oriented_box: OrientedBox, axis: u32, way: vec3<f32>) -> vec3<f32> {
    let ends = select(oriented_box.half, -oriented_box.half, way * oriented_box.axes < vec3(0.0));
    return oriented_box.centre + oriented_box.axes * select(ends, vec3(0.0), vec3(axis) == vec3(0u, 1u, 2u));
}

// The centre of the face whose normal is nearest to `way`, and the vectors from there to two of its
// sides.
fn box_face(oriented_box: OrientedBox, way: vec3<f32>) -> mat3x3<f32> {
    let leans = way * oriented_box.axes;
    let axis = select(u32(abs(leans.y) > abs(leans.x)), 2u, abs(leans.z) > max(abs(leans.x), abs(leans.y)));
    let spans = mat3x3(oriented_box.axes[0] * oriented_box.half.x, oriented_box.axes[1] * oriented_box.half.y, oriented_box.axes[2] * oriented_box.half.z);
    return mat3x3(oriented_box.centre + spans[axis] * sign_of(leans[axis]), spans[(axis + 1u) % 3u], spans[(axis + 2u) % 3u]);
}

// The obstacle as a box. A wall is cropped to the nearby part, so that its size costs no precision.
fn other_box(limit: f32) -> OrientedBox {
    let wall = query.wall;
    if wall.kind == GONE {
        return OrientedBox(-query.apart, query.other.axes, query.other.size);
    }
    let own = in_own_axes(wall, query.apart);
    let span = vec3(2.0 * length(query.searched.size) + abs(limit));
    let low = clamp(wall.vector - own, -span, span);
    let high = clamp(wall.segment.xyz - own, -span, span);
    return OrientedBox(in_world_axes(wall, 0.5 * (low + high)), axes_of(wall.turn), 0.5 * (high - low));
}

fn search_patch(limit: f32) {
    let solid = query.searched;
    let graze = GRAZE * query_inner();
    let own = OrientedBox(vec3(0.0), solid.axes, solid.size);
    let other = other_box(limit);
    // The other box's three face axes come first, then the searched box's. Normals point at the
    // searched box.
    var faces: array<vec4<f32>, 6>;
    var best = 0u;
    for (var at = 0u; at < 6u; at++) {
        faces[at] = parting(other, own, select(own.axes[at % 3u], other.axes[at % 3u], at < 3u));
        best = select(best, at, faces[at].w > faces[best].w + select(0.1 * graze, 0.0, at / 3u == best / 3u));
    }
    var normal = faces[best].xyz;
    let beside = max(faces[best / 3u * 3u + (best + 1u) % 3u].w, faces[best / 3u * 3u + (best + 2u) % 3u].w);
    if faces[best].w >= limit || beside > -graze {
        return;
    }
    let across = crossing(own, other, faces[best].w + graze);
    var lift = 0.0;
    if corner_count > 0u && (corners[0].w >= limit || dot(across, normal) < ASKEW) {
        normal = across;
    } else {
        var under = box_face(other, normal);
        var over = box_face(own, -normal);
        if best >= 3u {
            under = over;
            over = box_face(other, normal);
            lift = 1.0;
        }
        clip(under, over, normal * (1.0 - 2.0 * lift), graze);
    }
    for (var index = 0u; index < corner_count; index++) {
        let corner = corners[index];
        if corner.w < limit {
            let at = (corner.xyz + normal * (lift * corner.w)) * solid.axes / solid.size;
            offer(ContactPoint(Ball(at, 0.0, 0u), normal, corner.w));
        }
    }
}

// The normal of the two edges that best separate the boxes. If their gap exceeds `least`, the point
// on the edge of `own` becomes the only corner.
fn crossing(own: OrientedBox, other: OrientedBox, least: f32) -> vec3<f32> {
    var widest = vec4(0.0, 0.0, 0.0, least);
    var best = 9u;
    for (var edges = 0u; edges < 9u; edges++) {
        let across = cross(own.axes[edges / 3u], other.axes[edges % 3u]);
        if length(across) > PARALLEL {
            let away = parting(other, own, normalize(across));
            if away.w > widest.w {
                widest = away;
                best = edges;
            }
        }
    }
    corner_count = u32(best < 9u);
    if best < 9u {
        let start = edge_of(own, best / 3u, -widest.xyz);
        let sideways = cross(other.axes[best % 3u], widest.xyz);
        let along = dot(edge_of(other, best % 3u, widest.xyz) - start, sideways) / dot(own.axes[best / 3u], sideways);
        corners[0] = vec4(start + own.axes[best / 3u] * clamp(along, -own.half[best / 3u], own.half[best / 3u]), widest.w);
    }
    return widest.xyz;
}

fn face_corner(face: mat3x3<f32>, at: u32) -> vec3<f32> {
    return face * vec3(1.0, select(1.0, -1.0, ((at + 1u) & 2u) != 0u), select(1.0, -1.0, (at & 2u) != 0u));
}

fn add_corner(point: vec3<f32>, under: mat3x3<f32>, up: vec3<f32>) {
    corners[corner_count] = vec4(point, dot(point - under[0], up));
    corner_count++;
}

// Clips the face `over` against the face `under`, whose normal is `up`, into `corners`. Corners
// within `graze` of a side are not clipped, so flush boxes have four.
fn clip(under: mat3x3<f32>, over: mat3x3<f32>, up: vec3<f32>, graze: f32) {
    corner_count = 0u;
    let ways = mat4x3(normalize(under[1]), -normalize(under[1]), normalize(under[2]), -normalize(under[2]));
    let sides = vec2(length(under[1]), length(under[2])).xxyy;
    for (var at = 0u; at < 4u; at++) {
        let start = face_corner(over, at);
        let edge = face_corner(over, at + 1u) - start;
        let beyond = (start - under[0]) * ways - sides - graze;
        let rates = edge * ways;
        let starts_out = beyond > vec4(0.0);
        let ends_out = beyond + rates > vec4(0.0);
        let cuts = -beyond / select(vec4(1.0), rates, starts_out != ends_out);
        let enters = select(vec4(0.0), select(cuts, vec4(2.0), ends_out), starts_out);
        let leaves = select(vec4(1.0), cuts, ends_out & !starts_out);
        let span = vec2(max(highest_of(enters.xyz), enters.w), -max(highest_of(-leaves.xyz), -leaves.w));
        if span.x <= span.y {
            add_corner(start + edge * span.x, under, up);
            add_corner(start + edge * span.y, under, up);
        }
    }
    let tilt = cross(over[1], over[2]);
    for (var at = 0u; at < 4u; at++) {
        let foot = face_corner(under, at);
        let point = foot + up * (dot(over[0] - foot, tilt) / dot(up, tilt));
        if all(abs((point - over[0]) * over).yz < vec2(dot(over[1], over[1]), dot(over[2], over[2]))) {
            add_corner(point, under, up);
        }
    }
}
