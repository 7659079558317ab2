// Sweeps with momentum, a dispatch for each colour.

// The results of the last two sweeps. Each sweep overwrites the older, and the two swap names.
@group(0) @binding(7) var<storage, read> latest_impulses: array<vec4<f32>>;
@group(0) @binding(8) var<storage, read_write> older_impulses: array<vec4<f32>>;
// The motions that the sweep before left.
@group(0) @binding(9) var<storage, read_write> before: array<Motion>;

// Solves a row, and returns the kick that this gives. Velocities are extrapolated after a sweep, and
// impulses to match as the next reads them. With `call.flag`, it goes on from this sweep's result.
fn solve_row(row: u32, a: Motion, b: Motion) -> Motion {
    var latest: vec4<f32>;
    if call.flag == 0u {
        latest = latest_impulses[row];
    } else {
        latest = older_impulses[row];
    }
    var impulse = latest.xyz;
    if call.beta != 0.0 {
        impulse += (impulse - older_impulses[row].xyz) * call.beta;
    }
    var damping = 1.0;
    if params.rules.safeguard != 0u {
        damping = status.referee.latest.damping;
    }
    let normal = row_normals[row];
    let solved = update(normal, latest.w, impulse, a, b, damping);
    older_impulses[row] = vec4(solved, latest.w);
    return kick(solved - impulse, normal.xyz);
}

// `call.index` is the colour.
@compute @workgroup_size(WORKGROUP)
fn sweep(thread: Thread) {
    let span = spans[call.index];
    if item_of(thread) >= span.rows {
        return;
    }
    let row = span.start + item_of(thread);
    let slots = row_slots[row];
    let a = motions[slots.x];
    let b = motion_at(slots.y);
    store_kicked(slots, a, b, solve_row(row, a, b));
}

@compute @workgroup_size(WORKGROUP)
fn extrapolate(thread: Thread) {
    let slot = item_of(thread);
    if slot >= first_copy() + atomicLoad(&status.copies) {
        return;
    }
    let now = motions[slot];
    if call.beta != 0.0 {
        let then = before[slot];
        let velocity = now.velocity + (now.velocity - then.velocity) * call.beta;
        motions[slot] = Motion(velocity, now.inverse_mass, now.spin + (now.spin - then.spin) * call.beta, now.share);
    }
    before[slot] = now;
}
