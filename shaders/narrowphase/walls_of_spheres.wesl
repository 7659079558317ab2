// Finds how each wall faces the spheres near it, and how it moves there.

import package::base::ids::{first_sub_body, is_wall};
import package::base::params::params;
import package::base::point::{offset, point_of, radius_of};
import package::base::status::status;
import package::base::threads::{Thread, item_of};
import package::broadphase::candidates::{candidate_colours, candidates};
import package::broadphase::pairs::pair_at;
import package::host::constants::{FACETS, SURFACE, WORKGROUP};
import package::physics::collision::mesh::{facets, mesh_facets, precedence};
import package::physics::collision::surface::Surface;
import package::physics::collision::wall::{
    anchor_of, in_own_axes, in_world_axes, is_mesh, velocity_at, wall_predicted,
};
import package::physics::dynamics::motion::Motion;
import package::rows::slots::{contact_arms, predictions};
import package::state::grains::{motions, positions_high, positions_low};
import package::state::solids::surfaces;

// The surfaces of a mesh were found one after another, and the first serves them all.
@compute @workgroup_size(WORKGROUP)
fn face_spheres(thread: Thread) {
    let item = item_of(thread);
    if status.stopped != 0u || item >= status.pairs || !is_wall(candidates[item].y) {
        return;
    }
    let grain = candidates[item].x;
    let wall = surfaces[candidates[item].y - SURFACE];
    let point = offset(point_of(positions_low[grain], positions_high[grain]), anchor_of(wall));
    let radius = radius_of(positions_low[grain]);
    if !is_mesh(wall) {
        face(item, wall, vec4(point, radius), wall_predicted(wall, point, radius, predictions[grain].xyz));
    } else if wall.segment.y == 0.0 {
        face_mesh(item, wall, vec4(point, radius), predictions[grain]);
    }
}

fn face_mesh(item: u32, wall: Surface, ball: vec4<f32>, free: vec4<f32>) {
    let velocity = free.xyz - wall.velocity - cross(wall.spin, ball.xyz);
    let limit = (length(velocity) + length(wall.spin) * ball.w) * 0.5 * params.seconds + ball.w + free.w;
    let count = mesh_facets(wall, in_own_axes(wall, ball.xyz), in_own_axes(wall, velocity) * params.lookahead, ball.w, limit);
    var ranks: array<f32, FACETS>;
    for (var index = 0u; index < count; index++) {
        let facet = facets[index];
        let after = min(dot(in_own_axes(wall, velocity), facet.normal), 0.0) * params.seconds + facet.distance - ball.w;
        ranks[index] = precedence(facet.normal, after, 2.0 * wall.segment.z * ball.w);
    }
    for (var index = 0u; index < FACETS; index++) {
        var place = index;
        var away = vec4(0.0, 0.0, 1.0, 2.0 * limit);
        if index < count {
            place = 0u;
            for (var other = 0u; other < count; other++) {
                place += u32(ranks[other] > ranks[index] || (ranks[other] == ranks[index] && other < index));
            }
            away = vec4(in_world_axes(wall, facets[index].normal), facets[index].distance);
        }
        face(item + place, wall, ball, away);
    }
}

// To the sweeps, a wall is a sphere of the same radius that nothing can move.
fn face(item: u32, wall: Surface, ball: vec4<f32>, away: vec4<f32>) {
    let slot = pair_at(candidate_colours[item]).slots.y;
    let spin = wall.spin * ball.w;
    contact_arms[slot - first_sub_body()] = away;
    motions[slot] = Motion(velocity_at(wall, ball.xyz - away.xyz * away.w, away.xyz) + cross(away.xyz, spin), 0.0, spin, 0.0);
}
