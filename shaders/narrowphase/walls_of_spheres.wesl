// For each pair of a sphere and a wall, finds the contact plane and the wall's velocity there. It
// runs only if walls have slots: in scenes with meshes or moving walls.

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

// A sphere's pairs with one mesh are consecutive candidates. The first one's thread serves all.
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

// Fills a wall end's slot. The solver treats the wall as a sphere of the grain's radius and of
// infinite mass.
fn face(item: u32, wall: Surface, ball: vec4<f32>, away: vec4<f32>) {
    let slot = pair_at(candidate_colours[item]).slots.y;
    let spin = wall.spin * ball.w;
    contact_arms[slot - first_sub_body()] = away;
    motions[slot] = Motion(velocity_at(wall, ball.xyz - away.xyz * away.w, away.xyz) + cross(away.xyz, spin), 0.0, spin, 0.0);
}
