// Moves the bodies among spheres.

@group(0) @binding(6) var<storage, read> motions: array<Motion>;

fn could_touch(ends: vec2<u32>) -> bool {
    return surfaces[surface_of(ends.y)].kind != GONE;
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
