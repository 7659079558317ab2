// The narrowphase of two solids, or of a solid and a wall. A search gives what it finds to `offer`,
// which the stage defines. Each kind of search measures in few places, since every call is inlined.

struct Meeting {
    searched: Solid,
    other: Solid,
    // Its kind is `GONE` if the other is a solid.
    wall: Surface,
    swapped: bool,
    apart: vec3<f32>,
}

struct Found {
    ball: Ball,
    normal: vec3<f32>,
    gap: f32,
}

var<private> meeting: Meeting;

fn meet_solid(first: Solid, second: Solid) {
    let apart = offset(first.position, second.position);
    if second.kind > first.kind {
        meeting = Meeting(second, first, Surface(), true, -apart);
    } else {
        meeting = Meeting(first, second, Surface(), false, apart);
    }
}

fn meet_wall(first: Solid, wall: Surface) {
    var none = Solid();
    none.kind = SPHERE;
    none.inner = BOUNDLESS;
    meeting = Meeting(first, none, wall, false, offset(first.position, Point(wall.anchor_low, wall.anchor_high)));
}

fn least_inner() -> f32 {
    return min(meeting.searched.inner, meeting.other.inner);
}

fn normal_of(found: Found) -> vec3<f32> {
    return select(found.normal, -found.normal, meeting.swapped);
}

fn arms_of(found: Found) -> mat2x3<f32> {
    let own = arm_to(meeting.searched, found.ball.at) - found.normal * found.ball.radius;
    let other = meeting.apart + own - found.normal * found.gap;
    return mat2x3(select(own, other, meeting.swapped), select(other, own, meeting.swapped));
}

fn is_same(a: Ball, b: Ball) -> bool {
    return a.feature == b.feature && length((a.at - b.at) * meeting.searched.size) < least_inner() * SAME_PLACE;
}

fn measure(ball: Ball) -> Found {
    let centre = meeting.apart + arm_to(meeting.searched, ball.at);
    var away: vec4<f32>;
    if meeting.wall.kind == GONE {
        away = solid_distance(meeting.other, ball.feature / MOST_MEMBERS, centre);
    } else {
        away = surface_distance(meeting.wall, centre);
    }
    return Found(ball, away.xyz, away.w - ball.radius);
}

fn is_couple() -> bool {
    return is(meeting.searched, ELLIPSOID) && is(meeting.other, ELLIPSOID);
}

fn couple() -> Couple {
    return Couple(spars(meeting.searched), spars(meeting.other), vec2(meeting.searched.inner, meeting.other.inner), meeting.apart);
}

fn offer_within(found: Found, limit: f32) {
    if found.gap < limit {
        offer(found);
    }
}

// Returns the seed of the next search.
fn search_meeting(seed: vec3<f32>, limit: f32) -> vec3<f32> {
    let own = meeting.searched;
    if is_couple() {
        let between = separation(couple(), seed, limit);
        offer_within(Found(ball_facing(own, between.xyz), between.xyz, between.w), limit);
        return between.xyz;
    }
    if is(own, ELLIPSOID) {
        return search_ellipsoid(seed, limit);
    }
    if is(own, TORUS) || (is(own, CAPSULE) && !is(meeting.other, CAPSULE)) {
        search_curve(limit);
    } else {
        search_balls(limit);
    }
    return seed;
}

// Along its axis: the point nearest to another capsule, and those beside the other's ends.
fn capsule_places() -> vec3<f32> {
    let own = meeting.searched.axes[2];
    let theirs = meeting.other.axes[2];
    let half = meeting.searched.size.z;
    let their_half = meeting.other.size.z;
    let cosine = dot(own, theirs);
    let ahead = -dot(meeting.apart, own);
    let sideways = across(theirs, own);
    let nearest = clamp(dot(meeting.apart, sideways) / max(dot(sideways, sideways), TINY), -their_half, their_half);
    let back = cosine * clamp(cosine * nearest + ahead, -half, half) + dot(meeting.apart, theirs);
    let first = select(nearest, clamp(back, -their_half, their_half), abs(back) > their_half);
    return clamp(cosine * vec3(first, -their_half, their_half) + ahead, vec3(-half), vec3(half));
}

// A sphere, the corners of a box, the members of a clump, or a capsule beside another.
fn search_balls(limit: f32) {
    let own = meeting.searched;
    let other = meeting.other;
    let count = select(select(select(1u, 3u, is(own, CAPSULE)), 8u, is(own, BOX)), own.members.y, is(own, CLUMP));
    var places = vec3(0.0);
    if is(own, CAPSULE) {
        places = capsule_places();
    }
    for (var index = 0u; index < count; index++) {
        var ball = Ball(vec3(0.0), own.inner, 0u);
        var partners = 1u;
        if is(own, BOX) {
            ball = Ball(select(vec3(-1.0), vec3(1.0), (vec3(index) & vec3(1u, 2u, 4u)) != vec3(0u)), 0.0, index);
        } else if is(own, CAPSULE) {
            ball.at.z = places[index] / max(own.size.z, TINY);
            partners = u32(index == 0u || abs(places[index] - places.x) > SAME_PLACE * least_inner());
        } else if is(own, CLUMP) {
            ball = member_of(own, index);
            if is(other, CLUMP) {
                let outside = max(abs((meeting.apart + arm_to(own, ball.at)) * other.axes) - other.size, vec3(0.0));
                partners = select(0u, other.members.y, length(outside) - other.inner - ball.radius < limit);
            }
        }
        for (var partner = 0u; partner < partners; partner++) {
            offer_within(measure(Ball(ball.at, ball.radius, ball.feature + MOST_MEMBERS * partner)), limit);
        }
    }
}

// A ball, and the slope of the gap there.
struct Station {
    found: Found,
    slope: f32,
}

fn station(given: vec3<f32>) -> Station {
    var at = given;
    var ahead = vec3(0.0, 0.0, 1.0);
    if is(meeting.searched, TORUS) {
        at = normalize(given);
        ahead = vec3(-at.y, at.x, 0.0);
    }
    let found = measure(Ball(at, meeting.searched.inner, 0u));
    return Station(found, dot(found.normal, meeting.searched.axes * ahead));
}

fn tangent_of(angle: f32) -> f32 {
    let square = angle * angle;
    return angle * (1.0 + square * (1.0 / 3.0 + square * (2.0 / 15.0 + square * 17.0 / 315.0)));
}

fn search_curve(limit: f32) {
    let is_ring = is(meeting.searched, TORUS);
    let pieces = select(select(1u, LENGTHS, meeting.wall.kind == REVOLVED), ARCS, is_ring);
    let longest = select(1u, LONGEST_STRIDE, is_ring);
    var last = Station();
    last.found.ball.at = select(vec3(0.0, 0.0, -1.0), vec3(1.0, 0.0, 0.0), is_ring);
    // A first stride of nothing measures the start.
    var stride = 0u;
    for (var done = 0u; done < pieces;) {
        let start = last.found.ball.at;
        let part = f32(stride) / f32(pieces);
        let angle = TAU * part;
        let next = station(start + select(vec3(0.0, 0.0, 2.0 * part), vec3(-start.y, start.x, 0.0) * tangent_of(angle), is_ring));
        let span = length((next.found.ball.at - start) * meeting.searched.size);
        let could_close = last.found.gap + next.found.gap - 1.01 * span < 2.0 * limit;
        if could_close && stride > 1u && last.slope < angle && next.slope > -angle {
            stride /= 2u;
            continue;
        }
        if could_close && last.slope < 0.0 && next.slope >= 0.0 {
            offer_within(level_out(last, next), limit);
        }
        last = next;
        done += stride;
        stride = 1u << firstTrailingBit(done | longest);
        if done == 0u || select(done == pieces, stride == longest && done < pieces, is_ring) {
            offer_within(last.found, limit);
        }
    }
}

// The level point between one that slopes down and one that slopes up, by the Illinois method.
fn level_out(down: Station, up: Station) -> Found {
    var low = down;
    var high = up;
    var side = 0.0;
    for (var tries = 0u; tries < MOST_TRIES; tries++) {
        let start = low.found.ball.at;
        let middle = station(start + (high.found.ball.at - start) * (low.slope / (low.slope - high.slope)));
        if abs(middle.slope) < LEVEL {
            return middle.found;
        }
        let kept = select(1.0, 0.5, side == sign(middle.slope));
        side = sign(middle.slope);
        if side > 0.0 {
            high = middle;
            low.slope *= kept;
        } else {
            low = middle;
            high.slope *= kept;
        }
    }
    if high.found.gap < low.found.gap {
        return high.found;
    }
    return low.found;
}

fn search_ellipsoid(seed: vec3<f32>, limit: f32) -> vec3<f32> {
    let own = meeting.searched;
    let outer = highest_of(own.size);
    let middle = measure(Ball(vec3(0.0), outer, 0u));
    if middle.gap >= limit {
        return seed;
    }
    // A round wall that bends more than the flattest side can touch it more than once.
    var is_doubtful = meeting.wall.kind == REVOLVED
        && length(across(meeting.apart, meeting.wall.vector)) < outer * outer / own.inner + outer;
    var next_seed = seed;
    var starts = STARTS;
    // From the seed, from the middle, and then along each axis.
    for (var index = 0u; index < select(1u, 2u + 3u * START_COUNT, is_doubtful); index++) {
        var normal = select(select(middle.normal, seed, dot(seed, seed) > 0.0), vec3(0.0), index > 0u);
        if index >= 2u {
            let axis = (index - 2u) / START_COUNT;
            if own.size[axis] <= own.inner {
                continue;
            }
            let z = starts[(index - 2u) % START_COUNT];
            let tip = sqrt(own.size[axis] * own.size[axis] - own.inner * own.inner) / own.inner;
            normal = meeting.searched.axes[axis] * (z / max(tip, abs(z)));
        }
        let end = descend_to_ball(normal);
        next_seed = select(next_seed, end.found.normal, index == 0u);
        is_doubtful |= end.slope >= NEARLY_LEVEL;
        offer_within(end.found, limit);
    }
    return next_seed;
}

// How the normal from a wall or a box changes as the ball moves by `shift`.
fn swerve_at(found: Found, shift: vec3<f32>) -> vec3<f32> {
    let centre = meeting.apart + arm_to(meeting.searched, found.ball.at);
    if meeting.wall.kind != GONE {
        return swerve(meeting.wall, centre, vec4(found.normal, found.gap + found.ball.radius), shift);
    }
    let other = meeting.other;
    return other.axes * block_swerve(block_distance(-other.size, other.size, centre * other.axes), shift * other.axes);
}

// The deepest of an ellipsoid's balls near the one that faces `normal`.
fn descend_to_ball(normal: vec3<f32>) -> Station {
    let own = meeting.searched;
    let foci = sqrt(max((own.size - own.inner) * (own.size + own.inner), vec3(0.0)));
    let lean = foci / own.inner;
    var next = -(normal * own.axes) * lean;
    var z = next;
    var best = Found(Ball(), vec3(0.0), BOUNDLESS);
    var slope = vec3(0.0);
    var stride = vec3(0.0);
    for (var tries = 0u; tries <= MOST_TRIES; tries++) {
        let shrink = inverseSqrt(1.0 + dot(next, next));
        let found = measure(Ball(next * foci * shrink / own.size, own.inner * shrink, 0u));
        let next_slope = next + (found.normal * own.axes) * lean;
        if found.gap < best.gap + select(0.0, GAP_NOISE * own.inner, length(next_slope) < 0.5 * length(slope)) {
            z = next;
            best = found;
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
    return Station(best, length(slope));
}

fn newton_stride(found: Found, z: vec3<f32>, slope: vec3<f32>, foci: vec3<f32>) -> vec3<f32> {
    let own = meeting.searched;
    let square = 1.0 + dot(z, z);
    var columns = mat3x3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    for (var axis = 0u; axis < 3u; axis++) {
        let shift = (columns[axis] - z * (z[axis] / square)) * foci * inverseSqrt(square);
        columns[axis] += (swerve_at(found, own.axes * shift) * own.axes) * foci / own.inner;
    }
    let turn = solved(columns, slope);
    let sound = turn.w > 0.01 && dot(turn.xyz, slope - z * (dot(z, slope) / square)) > 0.0;
    let stride = -select(slope, turn.xyz / max(turn.w, 0.01), sound);
    return stride * min(sqrt(square) / length(stride), 1.0);
}
