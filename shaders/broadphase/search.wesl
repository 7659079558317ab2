// Lists the pairs that could touch in this epoch. One dispatch counts each grain's pairs. After a
// prefix sum, another with `call.flag` set finds them again and writes them.

import package::base::ids::{body_of, is_body};
import package::base::params::params;
import package::base::point::{
    Point, moved, offset, periods_between, point_of, radius_of, word_difference,
};
import package::base::status::status;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::candidates::{list, next_pair, pair_starts};
import package::broadphase::order::{buckets, swept_spheres};
import package::host::constants::{FINEST_SHIFT, LEVELS, QUANTA_PER_UNIT, SURFACE, WORKGROUP};
import package::host::variant::IS_PERIODIC;
import package::physics::collision::grid::{bucket, level_for};
import package::physics::collision::wall::{is_mesh, is_wall_near};
import package::physics::collision::zone::{period_in_units, repeats, shifted, towards};
import package::state::grains::{positions_high, positions_low};
import package::state::solids::{bears_loads, bodies, surfaces};
@if(shapes) import package::broadphase::search_shapes::{could_meet, list_solids};
@else import package::broadphase::search_spheres::{could_meet, list_solids};

@compute @workgroup_size(WORKGROUP)
fn find_pairs(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains {
        return;
    }
    next_pair = select(0u, pair_starts[grain], call.flag != 0u);
    let centre = centre_of(grain);
    let radius = radius_of(swept_spheres[grain]);
    search_round(grain, centre, vec3(0));
    if IS_PERIODIC {
        search_images(grain, centre);
    }
    var is_near = false;
    for (var index = 0u; index < params.walls + params.bodies; index++) {
        let partner = SURFACE | index;
        let wall = surfaces[index];
        var room = radius;
        if is_body(partner) {
            room += bodies[body_of(partner)].room;
            if bodies[body_of(partner)].ignores_grains != 0u {
                continue;
            }
            list_solids(grain, partner, centre, room);
        }
        // A mesh has several consecutive surfaces. The later ones reuse the test of the first.
        if !is_mesh(wall) || wall.segment.y == 0.0 {
            is_near = (bears_loads(partner) || is_mesh(wall)) && is_wall_near(wall, centre, room);
        }
        if is_near {
            list(grain, partner);
        }
    }
    if call.flag == 0u {
        pair_starts[grain] = next_pair;
    }
}

// The centre of a grain's swept sphere.
fn centre_of(grain: u32) -> Point {
    let place = positions_low[grain];
    return moved(point_of(place, positions_high[grain]), bitcast<vec3<i32>>(swept_spheres[grain].xyz - place.xyz));
}

// Searches around each periodic image of a grain that could have a neighbour.
fn search_images(grain: u32, centre: Point) {
    // Another swept sphere's radius, and how far its centre lies outside the box, are each at most
    // half a cell.
    let cell = f32(1u << (FINEST_SHIFT + firstLeadingBit(atomicLoad(&status.levels)))) / QUANTA_PER_UNIT;
    let span = vec3(radius_of(swept_spheres[grain]) + cell);
    let inside = offset(centre, params.period_start);
    let least = -vec3<i32>(repeats() & (period_in_units() - inside < span));
    let most = vec3<i32>(repeats() & (inside < span));
    for (var way = 0; way < 27; way++) {
        let shift = vec3(way / 9, way / 3 % 3, way % 3) - 1;
        if way != 13 && all(shift >= least) && all(shift <= most) {
            search_round(grain, shifted(centre, shift), shift);
        }
    }
}

// Searches the grain's own level and the coarser ones around `centre`. So that each pair is found
// once, only half of a grain's images search its own level, and the grain itself searches only 14
// of the 27 cells there.
fn search_round(grain: u32, centre: Point, shift: vec3<i32>) {
    let own_level = level_for(radius_of(swept_spheres[grain]));
    let way = dot(shift, vec3(9, 3, 1));
    let occupied = atomicLoad(&status.levels);
    for (var level = own_level + u32(way < 0); level < LEVELS; level++) {
        if (occupied & (1u << level)) != 0u {
            search_level(grain, centre, shift, level, level == own_level && way == 0);
        }
    }
}

fn search_level(grain: u32, centre: Point, shift: vec3<i32>, level: u32, ahead_only: bool) {
    let own = vec4(centre.low, swept_spheres[grain].w);
    let rows = params.levels[level].rows;
    let corner = bucket(level, centre) - 1u - rows.x - rows.y;
    for (var cell = select(0u, 13u, ahead_only); cell < 27u; cell++) {
        let key = (corner + cell % 3u + cell / 3u % 3u * rows.x + cell / 9u * rows.y) & (params.buckets - 1u);
        let end = buckets[key + 1u];
        for (var other = select(buckets[key], grain + 1u, ahead_only && cell == 13u); other < end; other++) {
            let far = swept_spheres[other];
            let apart = word_difference(own.xyz, far.xyz);
            let span = (radius_of(own) + radius_of(far)) * QUANTA_PER_UNIT;
            if dot(apart, apart) < span * span && level_for(radius_of(far)) == level
                && all(periods_between(centre, centre_of(other)) == vec3(0))
                && (!IS_PERIODIC || all(towards(centre_of(grain), centre_of(other)) == shift)) {
                list_grains(grain, other);
            }
        }
    }
}

// The smaller grain is the pair's first end. Between equal radii, the lower id comes first.
fn list_grains(a: u32, b: u32) {
    let sizes = vec2(positions_low[a].w, positions_low[b].w);
    let leads = sizes.x < sizes.y || (sizes.x == sizes.y && positions_high[a].w < positions_high[b].w);
    let ends = select(vec2(b, a), vec2(a, b), leads);
    if could_meet(ends.x, ends.y) {
        list(ends.x, ends.y);
    }
}
