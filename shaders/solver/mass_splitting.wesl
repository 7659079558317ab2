// Mass splitting: divides grains and bodies into sub-bodies, each with a share of the mass, and
// merges them again. A sub-body's owner is the whole grain or body.
//
// One dispatch serves all owners: a workgroup for each body, then a thread for each grain with few
// sub-bodies if the method has such grains, and then a workgroup for each split grain. A crowded
// body has too many sub-bodies for one workgroup. Many sum them before that dispatch, and renew them
// after it.

import package::base::ids::first_sub_body;
import package::base::params::params;
import package::base::status::status;
import package::base::sums::{flush_gathered, gather, gathered_total, take_total, wall_sums};
import package::base::threads::{Thread, call, group_of, item_of};
import package::broadphase::candidates::degrees;
import package::broadphase::sharing::{crowded_bodies, split_grains, sub_body_spans};
import package::host::constants::{GRID_WIDTH, GROUPS_PER_BODY, SPLIT_DEGREE, WORKGROUP};
import package::host::variant::{HAS_BODIES, HAS_SHAPES};
import package::physics::dynamics::body::spun_by;
import package::physics::dynamics::motion::Motion;
import package::rows::slots::contact_arms;
import package::solver::halo::halo_motions;
import package::state::grains::motions;
import package::state::solids::bodies;

// The sub-bodies that a thread works on: every `stride`th slot from `first` to `end`.
struct Task {
    owner: u32,
    first: u32,
    end: u32,
    stride: u32,
}

fn serves_body(group: u32) -> bool {
    return HAS_BODIES && group < params.bodies;
}

fn serves_split_grain(group: u32) -> bool {
    return group >= params.bodies + params.rules.split_groups;
}

fn task_of(group: u32, lane: u32) -> Task {
    var task = Task(params.grains + group, lane, 0u, WORKGROUP);
    if serves_split_grain(group) {
        let split_grain = group - params.bodies - params.rules.split_groups;
        if split_grain >= atomicLoad(&status.split_grains) {
            return Task();
        }
        task.owner = split_grains[split_grain];
    } else if !serves_body(group) {
        task = Task((group - params.bodies) * WORKGROUP + lane, 0u, 0u, 1u);
        if task.owner >= params.grains || degrees[task.owner] > SPLIT_DEGREE {
            return Task();
        }
    }
    let span = sub_body_spans[task.owner];
    return Task(task.owner, span.x + task.first, span.x + span.y, task.stride);
}

// The velocity of a body's point at `arm`. In a body's own slot, `spin` is its angular velocity.
fn moving_at(body: Motion, arm: vec3<f32>) -> vec3<f32> {
    return body.velocity + cross(body.spin, arm);
}

@compute @workgroup_size(WORKGROUP)
fn split_masses(thread: Thread) {
    let group = group_of(thread);
    let task = task_of(group, thread.lane);
    if HAS_SHAPES || !serves_body(group) {
        for (var slot = task.first; slot < task.end; slot += task.stride) {
            motions[slot] = motions[task.owner];
        }
        return;
    }
    let body = bodies[group];
    let own = Motion(body.velocity + params.gravity * params.seconds, body.inverse_mass, body.angular_velocity, 0.0);
    if thread.lane == 0u {
        motions[task.owner] = own;
    }
    for (var slot = task.first; slot < task.end; slot += task.stride) {
        let body_contact = contact_arms[slot - first_sub_body()];
        motions[slot] = Motion(moving_at(own, body_contact.xyz), body_contact.w, vec3(0.0), 0.0);
    }
}

// Gives each owner the momentum that its sub-bodies gained, and resets them to its new motion.
@compute @workgroup_size(WORKGROUP)
fn merge_sub_bodies(@builtin(workgroup_id) place: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    // This takes no `Thread`, so that the compiler can prove the branches uniform.
    let group = place.y * GRID_WIDTH + place.x;
    let task = task_of(group, lane);
    let old = motions[task.owner];
    if serves_body(group) {
        merge_body(task, old, group, lane);
    } else if serves_split_grain(group) {
        renew(task, old, over_workgroup(gain_of(task, old), lane), lane == 0u);
    } else {
        renew(task, old, gain_of(task, old), true);
    }
}

// Copies each body's motion to its sub-bodies, after the joints have been solved.
@compute @workgroup_size(WORKGROUP)
fn renew_bodies(thread: Thread) {
    if !serves_body(group_of(thread)) || is_crowded(group_of(thread)) {
        return;
    }
    let task = task_of(group_of(thread), thread.lane);
    let own = motions[task.owner];
    for (var slot = task.first; slot < task.end; slot += task.stride) {
        let sub_body = motions[slot];
        if sub_body.share > 0.0 {
            motions[slot] = Motion(own.velocity, sub_body.inverse_mass, own.spin, sub_body.share);
        }
    }
}

// The change that a task's sub-bodies make to their owner's motion, and the sum of their shares.
fn gain_of(task: Task, old: Motion) -> Motion {
    var gain = Motion();
    for (var slot = task.first; slot < task.end; slot += task.stride) {
        let sub_body = motions[slot];
        if sub_body.share > 0.0 {
            let weight = old.inverse_mass / sub_body.inverse_mass;
            gain.velocity += (sub_body.velocity - old.velocity) * weight;
            gain.spin += (sub_body.spin - old.spin) * weight;
            gain.share += sub_body.share;
        }
    }
    return gain;
}

var<workgroup> gains: array<Motion, WORKGROUP>;

fn over_workgroup(own: Motion, lane: u32) -> Motion {
    var gain = own;
    gains[lane] = gain;
    // Every lane must have read the split grain's motion before lane 0 overwrites it.
    storageBarrier();
    for (var stride = WORKGROUP / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if lane < stride {
            let other = gains[lane + stride];
            gain = Motion(gain.velocity + other.velocity, 0.0, gain.spin + other.spin, gain.share + other.share);
            gains[lane] = gain;
        }
    }
    workgroupBarrier();
    return gains[0];
}

fn renew(task: Task, old: Motion, gain: Motion, leads: bool) {
    let velocity = old.velocity + gain.velocity;
    let spin = old.spin + gain.spin;
    if leads && task.first < task.end {
        motions[task.owner] = Motion(velocity, old.inverse_mass, spin, 0.0);
    }
    for (var slot = task.first; slot < task.end; slot += task.stride) {
        let share = motions[slot].share;
        if share > 0.0 {
            motions[slot] = Motion(velocity, old.inverse_mass * gain.share / share, spin, share);
        }
    }
}

fn is_crowded(body: u32) -> bool {
    return sub_body_spans[params.grains + body].y > params.crowded_beyond;
}

// The first of the seven sums of a crowded body's gain.
fn crowded_sums(index: u32) -> u32 {
    return wall_sums(params.named_walls) + 7u * index;
}

// The part of a crowded body's sub-bodies that one thread of `GROUPS_PER_BODY` workgroups takes.
fn crowded_task(thread: Thread) -> Task {
    let index = group_of(thread) / GROUPS_PER_BODY;
    if index >= atomicLoad(&status.crowded_bodies) {
        return Task();
    }
    let owner = params.grains + crowded_bodies[index].body;
    let span = sub_body_spans[owner];
    let stride = GROUPS_PER_BODY * WORKGROUP;
    return Task(owner, span.x + item_of(thread) % stride, span.x + span.y, stride);
}

@compute @workgroup_size(WORKGROUP)
fn sum_crowded_bodies(thread: Thread) {
    let task = crowded_task(thread);
    gather_gains(task, motions[task.owner]);
    workgroupBarrier();
    flush_gathered(thread.lane, 0u, crowded_sums(group_of(thread) / GROUPS_PER_BODY), 7u);
}

@compute @workgroup_size(WORKGROUP)
fn renew_crowded_bodies(thread: Thread) {
    let task = crowded_task(thread);
    if task.first < task.end {
        renew_from_body(task, motions[task.owner], crowded_bodies[group_of(thread) / GROUPS_PER_BODY].share);
    }
}

// A body's sub-bodies are in no fixed order, so their gains are summed exactly. Among spheres they
// are point masses, and their gains are impulses.
fn gather_gains(task: Task, old: Motion) {
    for (var slot = task.first; slot < task.end; slot += task.stride) {
        let sub_body = motions[slot];
        if sub_body.share <= 0.0 {
            continue;
        }
        var gain: Motion;
        if HAS_SHAPES {
            gain = gain_of(Task(task.owner, slot, slot + 1u, 1u), old);
        } else {
            let body_contact = contact_arms[slot - first_sub_body()];
            let push = (sub_body.velocity - moving_at(old, body_contact.xyz)) / sub_body.inverse_mass;
            gain = Motion(push, 0.0, cross(body_contact.xyz, push), sub_body.share / body_contact.w);
        }
        for (var axis = 0u; axis < 3u; axis++) {
            gather(axis, gain.velocity[axis]);
            gather(3u + axis, gain.spin[axis]);
        }
        gather(6u, gain.share);
    }
}

var<workgroup> totals: array<f32, 7>;

// On several ranks a body is merged in two dispatches, between which the host sums its gains. The
// first has a `call.flag` of one, and the second of two.
fn merge_body(task: Task, old: Motion, index: u32, lane: u32) {
    let is_summed = is_crowded(index);
    var listed = 0u;
    while is_summed && listed + 1u < params.crowded_budget && crowded_bodies[listed].body != index {
        listed++;
    }
    if !is_summed && call.flag != 2u {
        gather_gains(task, old);
    }
    storageBarrier();
    workgroupBarrier();
    if lane < 7u && is_summed && call.flag != 2u {
        totals[lane] = take_total(crowded_sums(listed) + lane);
    } else if lane < 7u {
        totals[lane] = gathered_total(lane);
    }
    workgroupBarrier();
    var gain = Motion(vec3(totals[0], totals[1], totals[2]), 0.0, vec3(totals[3], totals[4], totals[5]), totals[6]);
    if call.flag == 1u {
        if lane == 0u {
            halo_motions[index] = gain;
        }
        return;
    }
    if call.flag == 2u {
        gain = halo_motions[index];
    }
    if !HAS_SHAPES {
        gain.velocity *= bodies[index].inverse_mass;
        gain.spin = spun_by(bodies[index], gain.spin);
    }
    let own = Motion(old.velocity + gain.velocity, old.inverse_mass, old.spin + gain.spin, 0.0);
    if lane == 0u {
        motions[task.owner] = own;
    }
    if !is_summed {
        renew_from_body(task, own, gain.share);
    } else if lane == 0u {
        crowded_bodies[listed].share = gain.share;
    }
}

// Resets a body's sub-bodies to its motion. `shares` is the sum of their shares.
fn renew_from_body(task: Task, own: Motion, shares: f32) {
    for (var slot = task.first; slot < task.end; slot += task.stride) {
        let share = motions[slot].share;
        if share > 0.0 && HAS_SHAPES {
            motions[slot] = Motion(own.velocity, own.inverse_mass * shares / share, own.spin, share);
        } else if share > 0.0 {
            let body_contact = contact_arms[slot - first_sub_body()];
            motions[slot] = Motion(moving_at(own, body_contact.xyz), body_contact.w * shares / (share / body_contact.w), vec3(0.0), share);
        }
    }
}
