// Gauss-Seidel sweeps with momentum, a dispatch for each colour.

// The results of the last two sweeps. Each sweep overwrites the older, and the two swap names.
@group(0) @binding(7) var<storage, read> latest_impulses: array<vec4<f32>>;
@group(0) @binding(8) var<storage, read_write> older_impulses: array<vec4<f32>>;
// The motions that the sweep before left.
@group(0) @binding(9) var<storage, read_write> before: array<Motion>;

// Velocities are extrapolated after a sweep, and impulses to match as the next reads them.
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
    let latest = latest_impulses[row];
    var impulse = latest.xyz;
    if call.beta != 0.0 {
        impulse += (impulse - older_impulses[row].xyz) * call.beta;
    }
    let normal = row_normals[row];
    let solved = update(normal, latest.w, impulse, a, b);
    older_impulses[row] = vec4(solved, latest.w);
    store_kicked(slots, a, b, kick(solved - impulse, normal.xyz));
}

@compute @workgroup_size(WORKGROUP)
fn extrapolate(thread: Thread) {
    let slot = item_of(thread);
    if slot >= params.grains + atomicLoad(&status.copies) {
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
