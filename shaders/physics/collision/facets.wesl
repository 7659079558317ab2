// The narrowphase of a shape against a mesh.

import package::host::constants::{BOUNDLESS, GENTLE, NO_ROW};
import package::narrowphase::collector::offer;
import package::physics::collision::feature::{normal_in, with_normal};
import package::physics::collision::mesh::{Facet, Occluders, facets, mesh_facets, mesh_nearest};
import package::physics::collision::query::{ContactPoint, query};
import package::physics::collision::solid::{Ball, arm_to};
import package::physics::collision::wall::{in_own_axes, in_world_axes, is_mesh};

// Offers a contact point if its gap is below `limit`. On a mesh, offers one for each nearby facet.
fn offer_within(contact: ContactPoint, limit: f32) {
    var count = u32(contact.gap < limit);
    if is_mesh(query.wall) && count > 0u {
        count = ball_facets(contact.ball, limit);
    }
    for (var index = 0u; index < count; index++) {
        var offered = contact;
        if is_mesh(query.wall) {
            offered = contact_on(contact.ball, facets[index]);
        }
        offer(offered);
    }
}

fn ball_facets(ball: Ball, limit: f32) -> u32 {
    let centre = in_own_axes(query.wall, query.apart + arm_to(query.searched, ball.at));
    return mesh_facets(query.wall, centre, in_own_axes(query.wall, query.path), ball.radius, ball.radius + limit);
}

fn contact_on(ball: Ball, facet: Facet) -> ContactPoint {
    let feature = with_normal(ball.feature, facet.normal);
    return ContactPoint(Ball(ball.at, ball.radius, feature), in_world_axes(query.wall, facet.normal), facet.distance - ball.radius);
}

// Tracks a ball's facet: the present contact point whose normal is most like the stored one. The
// gap is `BOUNDLESS` if the mesh is no longer near.
fn follow(ball: Ball) -> ContactPoint {
    var best = ContactPoint(ball, vec3(0.0), BOUNDLESS);
    var likest = -2.0;
    let count = ball_facets(ball, GENTLE * query.searched.inner);
    for (var index = 0u; index < count; index++) {
        let contact = contact_on(ball, facets[index]);
        let likeness = dot(normal_in(contact.ball.feature), normal_in(ball.feature));
        if likeness > likest {
            best = contact;
            likest = likeness;
        }
    }
    return best;
}

// Whether the mesh departs from a single plane within `limit` of the searched solid's centre.
fn is_folded(limit: f32) -> bool {
    for (var count = 0u; count < 2u; count++) {
        let occluders = Occluders(count, GENTLE * query.searched.inner * f32(count), true, 0.0, 0.0);
        facets[count] = mesh_nearest(u32(query.wall.segment.x), in_own_axes(query.wall, query.apart), limit, occluders);
        if facets[count].triangle == NO_ROW {
            return false;
        }
    }
    return true;
}
