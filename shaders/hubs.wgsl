// A grain with many neighbours lends each contact a copy of itself, with a share of its mass.
// Copies follow the grains in `motions`, and a hub's are in the order of their partners' ids, which
// fixes the order of their sum.

@group(0) @binding(3) var<storage, read> degrees: array<u32>;
@group(0) @binding(4) var<storage, read> regions: array<vec4<i32>>;
@group(0) @binding(5) var<storage, read_write> hubs: array<u32>;
// By grain: where a hub's copies begin, and how many of its partners have signed in.
@group(0) @binding(6) var<storage, read_write> copy_starts: array<u32>;
@group(0) @binding(7) var<storage, read_write> copy_counts: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> copy_partners: array<u32>;
@group(0) @binding(9) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(10) var<storage, read_write> motions: array<Motion>;

@compute @workgroup_size(WORKGROUP)
fn find_hubs(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains && is_hub(grain) {
        hubs[atomicAdd(&status.hubs, 1u)] = grain;
        copy_starts[grain] = atomicAdd(&status.copies, degrees[grain]);
    }
}

fn is_hub(partner: u32) -> bool {
    return !is_surface(partner) && degrees[partner] > HUB_DEGREE;
}

fn id_of(partner: u32) -> u32 {
    if is_surface(partner) {
        return partner;
    }
    return u32(regions[partner].w);
}

fn is_listed(item: u32) -> bool {
    return item < status.padded_pairs && pairs[item].grain != pairs[item].partner;
}

@compute @workgroup_size(WORKGROUP)
fn sign_in(thread: Thread) {
    let item = item_of(thread);
    if !is_listed(item) {
        return;
    }
    let ends = pairs[item].slots;
    for (var side = 0u; side < 2u; side++) {
        let hub = ends[side];
        if is_hub(hub) {
            copy_partners[copy_starts[hub] + atomicAdd(&copy_counts[hub], 1u)] = id_of(ends[1u - side]);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn assign_copies(thread: Thread) {
    let item = item_of(thread);
    if is_listed(item) {
        let ends = pairs[item].slots;
        pairs[item].slots = vec2(slot_for(ends.x, ends.y), slot_for(ends.y, ends.x));
    }
}

fn slot_for(body: u32, partner: u32) -> u32 {
    if !is_hub(body) {
        return body;
    }
    let first = copy_starts[body];
    let id = id_of(partner);
    var rank = 0u;
    for (var copy = first; copy < first + degrees[body]; copy++) {
        rank += u32(copy_partners[copy] < id);
    }
    return params.grains + first + rank;
}

// The hub that a workgroup serves, its first copy, and the end of its copies.
fn hub_of(thread: Thread) -> vec3<u32> {
    if group_of(thread) >= atomicLoad(&status.hubs) {
        return vec3(0u);
    }
    let hub = hubs[group_of(thread)];
    let first = params.grains + copy_starts[hub];
    return vec3(hub, first, first + degrees[hub]);
}

@compute @workgroup_size(WORKGROUP)
fn lend(thread: Thread) {
    let hub = hub_of(thread);
    for (var copy = hub.y + thread.lane; copy < hub.z; copy += WORKGROUP) {
        motions[copy] = motions[hub.x];
    }
}

var<workgroup> gains: array<Motion, WORKGROUP>;

// Adds the momentum that the copies gained to the hub, and renews them.
@compute @workgroup_size(WORKGROUP)
fn merge(thread: Thread) {
    let hub = hub_of(thread);
    let old = motions[hub.x];
    var gain = Motion();
    for (var slot = hub.y + thread.lane; slot < hub.z; slot += WORKGROUP) {
        let copy = motions[slot];
        if copy.share > 0.0 {
            let weight = old.inverse_mass / copy.inverse_mass;
            gain.velocity += (copy.velocity - old.velocity) * weight;
            gain.spin += (copy.spin - old.spin) * weight;
            gain.share += copy.share;
        }
    }
    gains[thread.lane] = gain;
    // Every lane has read the hub before the first rewrites it.
    storageBarrier();
    for (var stride = WORKGROUP / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if thread.lane < stride {
            let other = gains[thread.lane + stride];
            gain = Motion(gain.velocity + other.velocity, 0.0, gain.spin + other.spin, gain.share + other.share);
            gains[thread.lane] = gain;
        }
    }
    workgroupBarrier();
    let total = gains[0];
    let velocity = old.velocity + total.velocity;
    let spin = old.spin + total.spin;
    if thread.lane == 0u && hub.y < hub.z {
        motions[hub.x] = Motion(velocity, old.inverse_mass, spin, 0.0);
    }
    for (var slot = hub.y + thread.lane; slot < hub.z; slot += WORKGROUP) {
        let share = motions[slot].share;
        if share > 0.0 {
            motions[slot] = Motion(velocity, old.inverse_mass * total.share / share, spin, share);
        }
    }
}
