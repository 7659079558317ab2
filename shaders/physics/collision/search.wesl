// Searches a pair for its contact points, and passes each to `offer`. The searches have few call
// sites for measuring, since every call is inlined.

import package::host::constants::{
    BOX, CAPSULE, CLUMP, ELLIPSOID, MOST_MEMBERS, SAME_PLACE, TINY, TORUS,
};
import package::host::variant::HAS_SHEETS;
import package::narrowphase::deepest::deepest;
import package::physics::collision::boxes::search_patch;
import package::physics::collision::curve::search_curve;
import package::physics::collision::descent::search_ellipsoid;
import package::physics::collision::ellipsoid::separation;
import package::physics::collision::facets::offer_within;
import package::physics::collision::query::{
    ContactPoint, ellipsoid_pair, is_ellipsoid_pair, is_patch, measure, query, query_inner,
};
import package::physics::collision::sheet::search_sheet;
import package::physics::collision::solid::{Ball, arm_to, ball_facing, is, member_of};
import package::physics::collision::surface::can_be_hollow;
import package::physics::number::across;

// Whether the separation is below `limit`. If so, `deepest` holds the contact point.
fn query_deepest(seed: vec3<f32>, limit: f32) -> bool {
    deepest.gap = limit;
    _ = query_search(seed, limit);
    return deepest.gap < limit;
}

// Offers the pair's contact points within `limit`, and returns the seed of the next search.
fn query_search(seed: vec3<f32>, limit: f32) -> vec3<f32> {
    let own = query.searched;
    if is_ellipsoid_pair() {
        let away = separation(ellipsoid_pair(), seed, limit);
        offer_within(ContactPoint(ball_facing(own, away.xyz), away.xyz, away.w), limit);
        return away.xyz;
    }
    if is(own, ELLIPSOID) {
        return search_ellipsoid(seed, limit);
    }
    if HAS_SHEETS && is_patch() && can_be_hollow(query.wall) {
        search_sheet(limit);
    } else if is_patch() {
        search_patch(limit);
    } else if is(own, TORUS) || (is(own, CAPSULE) && !is(query.other, CAPSULE)) {
        search_curve(limit);
    } else {
        search_balls(limit);
    }
    return seed;
}

// Three positions along a capsule's axis: the nearest to the other capsule, and those beside the
// other's ends.
fn capsule_places() -> vec3<f32> {
    let own = query.searched.axes[2];
    let theirs = query.other.axes[2];
    let half = query.searched.size.z;
    let their_half = query.other.size.z;
    let cosine = dot(own, theirs);
    let ahead = -dot(query.apart, own);
    let sideways = across(theirs, own);
    let nearest = clamp(dot(query.apart, sideways) / max(dot(sideways, sideways), TINY), -their_half, their_half);
    let back = cosine * clamp(cosine * nearest + ahead, -half, half) + dot(query.apart, theirs);
    let first = select(nearest, clamp(back, -their_half, their_half), abs(back) > their_half);
    return clamp(cosine * vec3(first, -their_half, their_half) + ahead, vec3(-half), vec3(half));
}

// Searches a sphere, the corners of a box, the members of a clump, or a capsule against a capsule.
fn search_balls(limit: f32) {
    let own = query.searched;
    let other = query.other;
    let count = select(select(select(1u, 3u, is(own, CAPSULE)), 8u, is(own, BOX)), own.members.y, is(own, CLUMP));
    var places = vec3(0.0);
    if is(own, CAPSULE) {
        places = capsule_places();
    }
    for (var index = 0u; index < count; index++) {
        var ball = Ball(vec3(0.0), own.inner, 0u);
        var partners = 1u;
        if is(own, BOX) {
            ball = Ball(select(vec3(-1.0), vec3(1.0), (vec3(index) & vec3(1u, 2u, 4u)) != vec3(0u)), 0.0, index);
        } else if is(own, CAPSULE) {
            ball.at.z = places[index] / max(own.size.z, TINY);
            partners = u32(index == 0u || abs(places[index] - places.x) > SAME_PLACE * query_inner());
        } else if is(own, CLUMP) {
            ball = member_of(own, index);
            if is(other, CLUMP) {
                let outside = max(abs((query.apart + arm_to(own, ball.at)) * other.axes) - other.size, vec3(0.0));
                partners = select(0u, other.members.y, length(outside) - other.inner - ball.radius < limit);
            }
        }
        for (var partner = 0u; partner < partners; partner++) {
            offer_within(measure(Ball(ball.at, ball.radius, ball.feature + MOST_MEMBERS * partner)), limit);
        }
    }
}
