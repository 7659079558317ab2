// The narrowphase query of two solids, or of a solid and a wall. A thread has one at a time.

import package::base::point::offset;
import package::host::constants::{
    BOUNDLESS, BOX, ELLIPSOID, FAR, GONE, MOST_MEMBERS, PLANE, SAME_PLACE, SPHERE,
};
import package::host::variant::{HAS_PATCHES, IS_PERIODIC};
import package::physics::collision::ellipsoid::EllipsoidPair;
import package::physics::collision::feature::face_alike;
import package::physics::collision::lookahead::{PathSearch, along_path, look};
import package::physics::collision::solid::{Ball, Solid, arm_to, is, solid_distance};
import package::physics::collision::surface::Surface;
import package::physics::collision::wall::{anchor_of, is_mesh, plain_distance, wall_distance};
import package::physics::collision::zone::nearest_image;

struct PairQuery {
    searched: Solid,
    other: Solid,
    // The wall's kind is `GONE` if the obstacle is a solid.
    wall: Surface,
    swapped: bool,
    // The vector from the obstacle's centre or anchor to the centre of the searched solid.
    apart: vec3<f32>,
    // The free path of the searched solid in the step, relative to the obstacle. It is zero without
    // lookahead.
    path: vec3<f32>,
}

// A ball of the searched solid, and its signed gap. The normal points at the searched solid.
struct ContactPoint {
    ball: Ball,
    normal: vec3<f32>,
    gap: f32,
}

var<private> query: PairQuery;

// Starts the query of two solids. Two grains meet at their nearest periodic images.
fn query_solid(first: Solid, second: Solid, are_grains: bool) {
    var apart = offset(first.position, second.position);
    if IS_PERIODIC && are_grains {
        apart = offset(first.position, nearest_image(second.position, first.position));
    }
    if second.kind > first.kind {
        query = PairQuery(second, first, Surface(), true, -apart, vec3(0.0));
    } else {
        query = PairQuery(first, second, Surface(), false, apart, vec3(0.0));
    }
}

fn query_wall(first: Solid, wall: Surface) {
    var none = Solid();
    none.kind = SPHERE;
    none.inner = BOUNDLESS;
    query = PairQuery(first, none, wall, false, offset(first.position, anchor_of(wall)), vec3(0.0));
}

fn query_inner() -> f32 {
    return min(query.searched.inner, query.other.inner);
}

fn normal_of(contact: ContactPoint) -> vec3<f32> {
    return select(contact.normal, -contact.normal, query.swapped);
}

// The lever arms of the pair's first and second. `way` is how far the searched solid had moved when
// the contact point was found.
fn arms_of(contact: ContactPoint, way: vec3<f32>) -> mat2x3<f32> {
    let own = arm_to(query.searched, contact.ball.at) - contact.normal * contact.ball.radius;
    // A wall's motion is taken about the centre of the first.
    let other = select(own, query.apart + way + own, query.wall.kind == GONE) - contact.normal * contact.gap;
    return mat2x3(select(own, other, query.swapped), select(other, own, query.swapped));
}

// The radii of the two balls that make the contact, in the pair's order. The obstacle's is taken as
// its inner radius, or as zero for a wall.
fn radii_of(contact: ContactPoint) -> vec2<f32> {
    let radii = vec2(contact.ball.radius, select(0.0, query.other.inner, query.wall.kind == GONE));
    return select(radii, radii.yx, query.swapped);
}

fn is_same(a: Ball, b: Ball) -> bool {
    let is_alike = a.feature == b.feature || (is_mesh(query.wall) && face_alike(a.feature, b.feature));
    return is_alike && between(a, b) < query_inner() * SAME_PLACE;
}

// The cost of passing one ball's load to another: their distance, plus a penalty on a mesh if their
// normals differ.
fn unlikeness(a: Ball, b: Ball) -> f32 {
    let is_turned = is_mesh(query.wall) && !face_alike(a.feature, b.feature);
    return between(a, b) + select(0.0, query_inner() * SAME_PLACE, is_turned);
}

// The contact plane where a ball's path meets the obstacle. A mesh's facets have been predicted
// already.
fn query_predicted(contact: ContactPoint) -> PathSearch {
    var it = along_path(vec4(contact.normal, contact.gap), 0.0, query.path * f32(!is_mesh(query.wall) && !is_patch()));
    while it.looks > 0u {
        let centre = query.apart + query.path * it.ahead + arm_to(query.searched, contact.ball.at);
        var away: vec4<f32>;
        if query.wall.kind == GONE {
            away = solid_distance(query.other, contact.ball.feature / MOST_MEMBERS, centre);
        } else {
            away = plain_distance(query.wall, centre);
        }
        it = look(it, away - vec4(0.0, 0.0, 0.0, contact.ball.radius));
    }
    return it;
}

fn between(a: Ball, b: Ball) -> f32 {
    return length((a.at - b.at) * query.searched.size);
}

fn measure(ball: Ball) -> ContactPoint {
    let centre = query.apart + arm_to(query.searched, ball.at);
    var away: vec4<f32>;
    if query.wall.kind == GONE {
        away = solid_distance(query.other, ball.feature / MOST_MEMBERS, centre);
    } else {
        away = wall_distance(query.wall, centre, FAR);
    }
    return ContactPoint(ball, away.xyz, away.w - ball.radius);
}

fn is_ellipsoid_pair() -> bool {
    return is(query.searched, ELLIPSOID) && is(query.other, ELLIPSOID);
}

fn ellipsoid_pair() -> EllipsoidPair {
    return EllipsoidPair(semi_axes(query.searched), semi_axes(query.other), vec2(query.searched.inner, query.other.inner), query.apart);
}

// Whether a box meets something other than a plane, so that its corners are not its only contact
// points.
fn is_patch() -> bool {
    return HAS_PATCHES && query.searched.kind == BOX && query.wall.kind != PLANE;
}

fn semi_axes(solid: Solid) -> mat3x3<f32> {
    return mat3x3(solid.axes[0] * solid.size.x, solid.axes[1] * solid.size.y, solid.axes[2] * solid.size.z);
}
