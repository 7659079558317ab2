// Gives the bodies gravity, and the impulses that their contacts start from.

@group(0) @binding(7) var<storage, read> probes: array<vec4<f32>>;
@group(0) @binding(8) var<storage, read> latest_impulses: array<vec4<f32>>;
// The motions without any impulse.
@group(0) @binding(9) var<storage, read_write> unforced: array<Motion>;

@compute @workgroup_size(WORKGROUP)
fn release(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains {
        let old = motions[grain];
        motions[grain] = Motion(probes[grain].xyz, old.inverse_mass, old.spin, 0.0);
    }
}

// Keeps the motions, or with `call.flag` goes back to them.
@compute @workgroup_size(WORKGROUP)
fn keep_unforced(thread: Thread) {
    let slot = item_of(thread);
    if slot >= first_copy() + atomicLoad(&status.copies) {
        return;
    }
    if call.flag == 0u {
        unforced[slot] = motions[slot];
    } else {
        motions[slot] = unforced[slot];
    }
}

// For the colour `call.index`. Copies still have the whole mass here; the shares that they are left
// with divide it.
@compute @workgroup_size(WORKGROUP)
fn apply_impulses(thread: Thread) {
    let span = spans[call.index];
    if item_of(thread) >= span.rows {
        return;
    }
    let row = span.start + item_of(thread);
    let slots = row_slots[row];
    let a = motions[slots.x];
    let b = motion_at(slots.y);
    var by = kick(latest_impulses[row].xyz, row_normals[row].xyz);
    by.share = hub_share(a.inverse_mass + b.inverse_mass);
    store_kicked(slots, a, b, by);
}
