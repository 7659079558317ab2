// The narrowphase query of two solids, or of a solid and a wall. A thread has one at a time.

import package::base::point::offset;
import package::host::constants::{
    BOUNDLESS, BOX, ELLIPSOID, FAR, GONE, MOST_MEMBERS, PLANE, SAME_PLACE, SPHERE,
};
import package::host::variant::{HAS_PATCHES, IS_PERIODIC};
import package::physics::collision::ellipsoid::Couple;
import package::physics::collision::feature::face_alike;
import package::physics::collision::lookahead::{Lookout, along_path, look};
import package::physics::collision::solid::{Ball, Solid, arm_to, is, solid_distance};
import package::physics::collision::surface::Surface;
import package::physics::collision::wall::{anchor_of, is_mesh, plain_distance, wall_distance};
import package::physics::collision::zone::nearest_image;

struct Meeting {
    searched: Solid,
    other: Solid,
    // Its kind is `GONE` if the other is a solid.
    wall: Surface,
    swapped: bool,
    apart: vec3<f32>,
    // The free path of the searched solid in the step, as the other sees it; or none.
    path: vec3<f32>,
}

struct Found {
    ball: Ball,
    normal: vec3<f32>,
    gap: f32,
}

var<private> meeting: Meeting;

// Two grains meet at their nearest images.
fn meet_solid(first: Solid, second: Solid, are_grains: bool) {
    var apart = offset(first.position, second.position);
    if IS_PERIODIC && are_grains {
        apart = offset(first.position, nearest_image(second.position, first.position));
    }
    if second.kind > first.kind {
        meeting = Meeting(second, first, Surface(), true, -apart, vec3(0.0));
    } else {
        meeting = Meeting(first, second, Surface(), false, apart, vec3(0.0));
    }
}

fn meet_wall(first: Solid, wall: Surface) {
    var none = Solid();
    none.kind = SPHERE;
    none.inner = BOUNDLESS;
    meeting = Meeting(first, none, wall, false, offset(first.position, anchor_of(wall)), vec3(0.0));
}

fn least_inner() -> f32 {
    return min(meeting.searched.inner, meeting.other.inner);
}

fn normal_of(found: Found) -> vec3<f32> {
    return select(found.normal, -found.normal, meeting.swapped);
}

// `way` is how far the searched solid had moved when it was found.
fn arms_of(found: Found, way: vec3<f32>) -> mat2x3<f32> {
    let own = arm_to(meeting.searched, found.ball.at) - found.normal * found.ball.radius;
    // A wall's motion is taken about the centre of the first.
    let other = select(own, meeting.apart + way + own, meeting.wall.kind == GONE) - found.normal * found.gap;
    return mat2x3(select(own, other, meeting.swapped), select(other, own, meeting.swapped));
}

fn radii_of(found: Found) -> vec2<f32> {
    let radii = vec2(found.ball.radius, select(0.0, meeting.other.inner, meeting.wall.kind == GONE));
    return select(radii, radii.yx, meeting.swapped);
}

fn is_same(a: Ball, b: Ball) -> bool {
    let is_alike = a.feature == b.feature || (is_mesh(meeting.wall) && face_alike(a.feature, b.feature));
    return is_alike && between(a, b) < least_inner() * SAME_PLACE;
}

// How badly one ball would serve to take over another's load. On a mesh, it should face alike.
fn unlikeness(a: Ball, b: Ball) -> f32 {
    let is_turned = is_mesh(meeting.wall) && !face_alike(a.feature, b.feature);
    return between(a, b) + select(0.0, least_inner() * SAME_PLACE, is_turned);
}

// The plane of where a ball's path meets the other. A mesh's facets have been foreseen already.
fn foreseen_ball(found: Found) -> Lookout {
    var it = along_path(vec4(found.normal, found.gap), 0.0, meeting.path * f32(!is_mesh(meeting.wall) && !is_patch()));
    while it.looks > 0u {
        let centre = meeting.apart + meeting.path * it.ahead + arm_to(meeting.searched, found.ball.at);
        var away: vec4<f32>;
        if meeting.wall.kind == GONE {
            away = solid_distance(meeting.other, found.ball.feature / MOST_MEMBERS, centre);
        } else {
            away = plain_distance(meeting.wall, centre);
        }
        it = look(it, away - vec4(0.0, 0.0, 0.0, found.ball.radius));
    }
    return it;
}

fn between(a: Ball, b: Ball) -> f32 {
    return length((a.at - b.at) * meeting.searched.size);
}

fn measure(ball: Ball) -> Found {
    let centre = meeting.apart + arm_to(meeting.searched, ball.at);
    var away: vec4<f32>;
    if meeting.wall.kind == GONE {
        away = solid_distance(meeting.other, ball.feature / MOST_MEMBERS, centre);
    } else {
        away = wall_distance(meeting.wall, centre, FAR);
    }
    return Found(ball, away.xyz, away.w - ball.radius);
}

fn is_couple() -> bool {
    return is(meeting.searched, ELLIPSOID) && is(meeting.other, ELLIPSOID);
}

fn couple() -> Couple {
    return Couple(spars(meeting.searched), spars(meeting.other), vec2(meeting.searched.inner, meeting.other.inner), meeting.apart);
}

fn is_patch() -> bool {
    return HAS_PATCHES && meeting.searched.kind == BOX && meeting.wall.kind != PLANE;
}

fn spars(solid: Solid) -> mat3x3<f32> {
    return mat3x3(solid.axes[0] * solid.size.x, solid.axes[1] * solid.size.y, solid.axes[2] * solid.size.z);
}
