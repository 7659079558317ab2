// The narrowphase of a shape against a mesh.

import package::host::constants::{BOUNDLESS, GENTLE, NO_ROW};
import package::narrowphase::collector::offer;
import package::physics::collision::feature::{normal_in, with_normal};
import package::physics::collision::mesh::{Facet, Shields, facets, find_facets, nearest_facet};
import package::physics::collision::query::{Found, meeting};
import package::physics::collision::solid::{Ball, arm_to};
import package::physics::collision::wall::{in_own_axes, in_world_axes, is_mesh};

fn offer_within(found: Found, limit: f32) {
    var count = u32(found.gap < limit);
    if is_mesh(meeting.wall) && count > 0u {
        count = find_facets_of(found.ball, limit);
    }
    for (var index = 0u; index < count; index++) {
        var offered = found;
        if is_mesh(meeting.wall) {
            offered = found_on(found.ball, facets[index]);
        }
        offer(offered);
    }
}

fn find_facets_of(ball: Ball, limit: f32) -> u32 {
    let centre = in_own_axes(meeting.wall, meeting.apart + arm_to(meeting.searched, ball.at));
    return find_facets(meeting.wall, centre, in_own_axes(meeting.wall, meeting.path), ball.radius, ball.radius + limit);
}

fn found_on(ball: Ball, facet: Facet) -> Found {
    let feature = with_normal(ball.feature, facet.normal);
    return Found(Ball(ball.at, ball.radius, feature), in_world_axes(meeting.wall, facet.normal), facet.distance - ball.radius);
}

// What has become of a ball's facet. The gap is `BOUNDLESS` if the mesh is no longer near.
fn follow(ball: Ball) -> Found {
    var best = Found(ball, vec3(0.0), BOUNDLESS);
    var likest = -2.0;
    let count = find_facets_of(ball, GENTLE * meeting.searched.inner);
    for (var index = 0u; index < count; index++) {
        let found = found_on(ball, facets[index]);
        let likeness = dot(normal_in(found.ball.feature), normal_in(ball.feature));
        if likeness > likest {
            best = found;
            likest = likeness;
        }
    }
    return best;
}

// Whether a mesh is far from one plane within `limit` of the searched solid's centre.
fn is_folded(limit: f32) -> bool {
    for (var count = 0u; count < 2u; count++) {
        let shields = Shields(count, GENTLE * meeting.searched.inner * f32(count), true, 0.0, 0.0);
        facets[count] = nearest_facet(u32(meeting.wall.segment.x), in_own_axes(meeting.wall, meeting.apart), limit, shields);
        if facets[count].triangle == NO_ROW {
            return false;
        }
    }
    return true;
}
