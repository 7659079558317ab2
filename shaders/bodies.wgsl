// Lists the pairs of the bodies' markers, and moves the bodies.

@group(0) @binding(3) var<storage, read> marker_pairs: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read_write> found: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read_write> degrees: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read> motions: array<Motion>;

// They follow the pairs that the search found.
@compute @workgroup_size(WORKGROUP)
fn list_markers(thread: Thread) {
    let item = item_of(thread);
    if status.stopped != 0u || item >= params.marker_pairs {
        return;
    }
    let ends = marker_pairs[item];
    found[status.pairs - params.marker_pairs + item] = ends;
    atomicAdd(&degrees[owner_of(ends.x)], 1u);
    if is_body(ends.y) {
        atomicAdd(&degrees[owner_of(ends.y)], 1u);
    } else if HAS_WALL_SLOTS {
        atomicAdd(&status.copies, 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn move_bodies(thread: Thread) {
    let index = item_of(thread);
    if status.stopped != 0u || index >= params.bodies {
        return;
    }
    let start = bodies[index];
    let motion = motions[params.grains + index];
    if !is_finite(dot(motion.velocity, motion.velocity) + dot(motion.spin, motion.spin)) {
        raise_word(NON_FINITE, ~(MARKER | index));
        return;
    }
    let unforced = start.velocity + params.gravity * params.seconds;
    let jolt = top_speed(start, motion.velocity - unforced, motion.spin - start.angular_velocity);
    let path = top_speed(start, motion.velocity, motion.spin) * params.seconds;
    store_body(index, advanced(start, motion.velocity, motion.spin), path);
    raise(KICK, jolt * params.seconds / params.least_radius);
}
