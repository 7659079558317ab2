// Lists the pairs that could meet in this epoch. One dispatch counts each grain's pairs; after a
// scan, another with `call.flag` set finds them again and writes them.

@group(0) @binding(3) var<storage, read> places: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read> regions: array<vec4<i32>>;
@group(0) @binding(5) var<storage, read> reaches: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read> buckets: array<u32>;
@group(0) @binding(7) var<storage, read_write> pair_starts: array<u32>;
@group(0) @binding(8) var<storage, read_write> found: array<vec2<u32>>;
@group(0) @binding(9) var<storage, read_write> degrees: array<atomic<u32>>;

var<private> next_pair: u32;

@compute @workgroup_size(WORKGROUP)
fn search(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains {
        return;
    }
    next_pair = select(0u, pair_starts[grain], call.flag != 0u);
    let centre = centre_of(grain);
    let radius = radius_of(reaches[grain]);
    let own_level = level_for(radius);
    let occupied = atomicLoad(&status.levels);
    for (var level = own_level; level < LEVELS; level++) {
        if (occupied & (1u << level)) != 0u {
            search_level(grain, centre, level, level == own_level);
        }
    }
    for (var index = 0u; index < params.walls + params.bodies; index++) {
        let partner = SURFACE | index;
        var span = radius;
        if is_body(partner) {
            span += bodies[body_of(partner)].room;
        }
        if surfaces[index].kind != GONE && distance_from(partner, centre).w < span {
            list(grain, partner);
        }
    }
    if call.flag == 0u {
        pair_starts[grain] = next_pair;
    }
}

fn centre_of(grain: u32) -> Point {
    let place = places[grain];
    return moved(point_of(place, regions[grain]), bitcast<vec3<i32>>(reaches[grain].xyz - place.xyz));
}

// On its own level a grain looks only ahead, in 14 of the 27 cells, so that each pair is found once.
fn search_level(grain: u32, centre: Point, level: u32, ahead_only: bool) {
    let own = reaches[grain];
    let rows = params.levels[level].rows;
    let corner = bucket(level, centre) - 1u - rows.x - rows.y;
    for (var cell = select(0u, 13u, ahead_only); cell < 27u; cell++) {
        let key = (corner + cell % 3u + cell / 3u % 3u * rows.x + cell / 9u * rows.y) & (params.buckets - 1u);
        let end = buckets[key + 1u];
        for (var other = select(buckets[key], grain + 1u, ahead_only && cell == 13u); other < end; other++) {
            let far = reaches[other];
            let apart = word_difference(own.xyz, far.xyz);
            let span = (radius_of(own) + radius_of(far)) * QUANTA_PER_UNIT;
            if dot(apart, apart) < span * span && level_for(radius_of(far)) == level
                && all(periods_between(centre, centre_of(other)) == vec3(0)) {
                list_grains(grain, other);
            }
        }
    }
}

// The smaller grain leads, or of equals the one with the lower id.
fn list_grains(a: u32, b: u32) {
    let sizes = vec2(places[a].w, places[b].w);
    let leads = sizes.x < sizes.y || (sizes.x == sizes.y && regions[a].w < regions[b].w);
    let ends = select(vec2(b, a), vec2(a, b), leads);
    if could_meet(ends.x, ends.y) {
        list(ends.x, ends.y);
    }
}

fn list(grain: u32, partner: u32) {
    if call.flag != 0u {
        found[next_pair] = vec2(grain, partner);
        atomicAdd(&degrees[grain], 1u);
        if !is_surface(owner_of(partner)) {
            atomicAdd(&degrees[owner_of(partner)], 1u);
        }
    }
    next_pair++;
}
