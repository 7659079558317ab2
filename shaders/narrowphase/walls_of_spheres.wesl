// Finds how each wall faces the spheres near it, and how it moves there.

import package::base::ids::{first_copy, is_wall};
import package::base::params::params;
import package::base::point::{offset, point_of, radius_of};
import package::base::status::status;
import package::base::threads::{Thread, item_of};
import package::broadphase::candidates::{found, found_colours};
import package::broadphase::pairs::pair_at;
import package::host::constants::{FACETS, SURFACE, WORKGROUP};
import package::physics::collision::mesh::{facets, find_facets, precedence};
import package::physics::collision::surface::Surface;
import package::physics::collision::wall::{
    anchor_of, foreseen_wall, in_own_axes, in_world_axes, is_mesh, velocity_at,
};
import package::physics::dynamics::motion::Motion;
import package::rows::slots::{grips, probes};
import package::state::grains::{motions, places, regions};
import package::state::solids::surfaces;

// The surfaces of a mesh were found one after another, and the first serves them all.
@compute @workgroup_size(WORKGROUP)
fn face_spheres(thread: Thread) {
    let item = item_of(thread);
    if status.stopped != 0u || item >= status.pairs || !is_wall(found[item].y) {
        return;
    }
    let grain = found[item].x;
    let wall = surfaces[found[item].y - SURFACE];
    let point = offset(point_of(places[grain], regions[grain]), anchor_of(wall));
    let radius = radius_of(places[grain]);
    if !is_mesh(wall) {
        face(item, wall, vec4(point, radius), foreseen_wall(wall, point, radius, probes[grain].xyz));
    } else if wall.segment.y == 0.0 {
        face_mesh(item, wall, vec4(point, radius), probes[grain]);
    }
}

fn face_mesh(item: u32, wall: Surface, ball: vec4<f32>, free: vec4<f32>) {
    let velocity = free.xyz - wall.velocity - cross(wall.spin, ball.xyz);
    let limit = (length(velocity) + length(wall.spin) * ball.w) * 0.5 * params.seconds + ball.w + free.w;
    let count = find_facets(wall, in_own_axes(wall, ball.xyz), in_own_axes(wall, velocity) * params.foresight, ball.w, limit);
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
    let slot = pair_at(found_colours[item]).slots.y;
    let spin = wall.spin * ball.w;
    grips[slot - first_copy()] = away;
    motions[slot] = Motion(velocity_at(wall, ball.xyz - away.xyz * away.w, away.xyz) + cross(away.xyz, spin), 0.0, spin, 0.0);
}
