// The narrowphase search of an ellipsoid against a wall or a box.

import package::host::constants::{
    BOUNDLESS, GAP_NOISE, GONE, LEVEL, MOST_TRIES, NEARLY_LEVEL, REVOLVED, START_COUNT, all_starts,
};
import package::physics::collision::curve::CurveSample;
import package::physics::collision::ellipsoid::solve;
import package::physics::collision::facets::{is_folded, offer_within};
import package::physics::collision::query::{ContactPoint, measure, query};
import package::physics::collision::solid::{Ball, arm_to};
import package::physics::collision::surface::{block_distance, block_normal_derivative};
import package::physics::collision::wall::{in_own_axes, is_mesh, wall_normal_derivative};
import package::physics::number::{across, highest_of};

fn search_ellipsoid(seed: vec3<f32>, limit: f32) -> vec3<f32> {
    let own = query.searched;
    let outer = highest_of(own.size);
    let middle = measure(Ball(vec3(0.0), outer, 0u));
    if middle.gap >= limit {
        return seed;
    }
    // A revolved wall can touch the ellipsoid more than once only if it curves more than the
    // ellipsoid's flattest side.
    var is_doubtful = query.wall.kind == REVOLVED
        && length(across(in_own_axes(query.wall, query.apart), query.wall.vector)) < outer * outer / own.inner + outer;
    if is_mesh(query.wall) {
        is_doubtful = is_folded(outer + limit);
    }
    var next_seed = seed;
    var starts = all_starts();
    // Searches start from the seed, from the centre, and then from points along each axis.
    for (var index = 0u; index < select(1u, 2u + 3u * START_COUNT, is_doubtful); index++) {
        var normal = select(select(middle.normal, seed, dot(seed, seed) > 0.0), vec3(0.0), index > 0u);
        if index >= 2u {
            let axis = (index - 2u) / START_COUNT;
            if own.size[axis] <= own.inner {
                continue;
            }
            let z = starts[(index - 2u) % START_COUNT];
            let tip = sqrt(own.size[axis] * own.size[axis] - own.inner * own.inner) / own.inner;
            normal = query.searched.axes[axis] * (z / max(tip, abs(z)));
        }
        let end = descend_to_ball(normal);
        next_seed = select(next_seed, end.contact.normal, index == 0u);
        is_doubtful |= end.slope >= NEARLY_LEVEL;
        offer_within(end.contact, limit);
    }
    return next_seed;
}

// How the normal from a wall or a box changes as the ball moves by `shift`.
fn query_normal_derivative(contact: ContactPoint, shift: vec3<f32>) -> vec3<f32> {
    let centre = query.apart + arm_to(query.searched, contact.ball.at);
    if query.wall.kind != GONE {
        return wall_normal_derivative(query.wall, centre, vec4(contact.normal, contact.gap + contact.ball.radius), shift);
    }
    let other = query.other;
    return other.axes * block_normal_derivative(block_distance(-other.size, other.size, centre * other.axes), shift * other.axes);
}

// Finds the deepest of an ellipsoid's balls near the one that faces `normal`, by Newton's method.
fn descend_to_ball(normal: vec3<f32>) -> CurveSample {
    let own = query.searched;
    let foci = sqrt(max((own.size - own.inner) * (own.size + own.inner), vec3(0.0)));
    let lean = foci / own.inner;
    var next = -(normal * own.axes) * lean;
    var z = next;
    var best = ContactPoint(Ball(), vec3(0.0), BOUNDLESS);
    var slope = vec3(0.0);
    var stride = vec3(0.0);
    for (var tries = 0u; tries <= MOST_TRIES; tries++) {
        let shrink = inverseSqrt(1.0 + dot(next, next));
        let contact = measure(Ball(next * foci * shrink / own.size, own.inner * shrink, 0u));
        let next_slope = next + (contact.normal * own.axes) * lean;
        if contact.gap < best.gap + select(0.0, GAP_NOISE * own.inner, length(next_slope) < 0.5 * length(slope)) {
            z = next;
            best = contact;
            slope = next_slope;
            if length(slope) * shrink < LEVEL {
                break;
            }
            stride = newton_stride(best, z, slope, foci);
        } else if length(stride) < LEVEL * sqrt(1.0 + dot(z, z)) {
            break;
        } else {
            stride *= 0.3;
        }
        let outward = dot(z, stride) / (1.0 + dot(z, z));
        let straight = stride - z * outward;
        let left = 1.0 - 2.0 * outward - dot(straight, straight);
        next = select(z + stride, (z + straight) * inverseSqrt(max(left, 0.25)), left > 0.25);
    }
    return CurveSample(best, length(slope));
}

fn newton_stride(contact: ContactPoint, z: vec3<f32>, slope: vec3<f32>, foci: vec3<f32>) -> vec3<f32> {
    let own = query.searched;
    let square = 1.0 + dot(z, z);
    // FXC cannot store to a matrix's column by a variable index, as it can to an array's element.
    var jacobian = array(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0));
    for (var axis = 0u; axis < 3u; axis++) {
        let shift = (jacobian[axis] - z * (z[axis] / square)) * foci * inverseSqrt(square);
        jacobian[axis] += (query_normal_derivative(contact, own.axes * shift) * own.axes) * foci / own.inner;
    }
    let turn = solve(mat3x3(jacobian[0], jacobian[1], jacobian[2]), slope);
    let sound = turn.w > 0.01 && dot(turn.xyz, slope - z * (dot(z, slope) / square)) > 0.0;
    let stride = -select(slope, turn.xyz / max(turn.w, 0.01), sound);
    return stride * min(sqrt(square) / length(stride), 1.0);
}
