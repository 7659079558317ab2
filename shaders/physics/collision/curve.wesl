// The narrowphase search of a capsule or a torus, whose balls lie along a curve.

import package::host::constants::{
    ARCS, FLAT, LENGTHS, LEVEL, LONGEST_STRIDE, MOST_TRIES, REVOLVED, TORUS,
};
import package::physics::collision::facets::offer_within;
import package::physics::collision::query::{ContactPoint, measure, query};
import package::physics::collision::solid::{Ball, is};
import package::physics::collision::wall::is_mesh;
import package::physics::dynamics::rotation::TAU;

// A contact point, and the slope of the gap there.
struct CurveSample {
    contact: ContactPoint,
    slope: f32,
}

fn curve_sample_at(given: vec3<f32>) -> CurveSample {
    var at = given;
    var ahead = vec3(0.0, 0.0, 1.0);
    if is(query.searched, TORUS) {
        at = normalize(given);
        ahead = vec3(-at.y, at.x, 0.0);
    }
    let contact = measure(Ball(at, query.searched.inner, 0u));
    return CurveSample(contact, dot(contact.normal, query.searched.axes * ahead));
}

// The tangent of a small angle, by a series that the CPU and the GPU evaluate alike.
fn tangent_of(angle: f32) -> f32 {
    let square = angle * angle;
    return angle * (1.0 + square * (1.0 / 3.0 + square * (2.0 / 15.0 + square * 17.0 / 315.0)));
}

// Walks the axis of a capsule or the ring of a torus, and refines each local minimum of the gap.
fn search_curve(limit: f32) {
    let is_ring = is(query.searched, TORUS);
    let pieces = select(select(1u, LENGTHS, query.wall.kind == REVOLVED || is_mesh(query.wall)), ARCS, is_ring);
    let longest = select(1u, LONGEST_STRIDE, is_ring);
    var last = CurveSample();
    last.contact.ball.at = select(vec3(0.0, 0.0, -1.0), vec3(1.0, 0.0, 0.0), is_ring);
    // The first stride is zero, so that it measures the starting point.
    var stride = 0u;
    for (var done = 0u; done < pieces;) {
        let start = last.contact.ball.at;
        let part = f32(stride) / f32(pieces);
        let angle = TAU * part;
        let next = curve_sample_at(start + select(vec3(0.0, 0.0, 2.0 * part), vec3(-start.y, start.x, 0.0) * tangent_of(angle), is_ring));
        let span = length((next.contact.ball.at - start) * query.searched.size);
        let could_close = last.contact.gap + next.contact.gap - 1.01 * span < 2.0 * limit;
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
        if select(done == 0u || done == pieces, stride == longest && done < pieces && abs(last.slope) < FLAT, is_ring) {
            offer_within(last.contact, limit);
        }
    }
}

// Finds the minimum of the gap between a falling and a rising sample, by the Illinois method.
fn level_out(down: CurveSample, up: CurveSample) -> ContactPoint {
    var low = down;
    var high = up;
    var side = 0.0;
    for (var tries = 0u; tries < MOST_TRIES; tries++) {
        let start = low.contact.ball.at;
        let middle = curve_sample_at(start + (high.contact.ball.at - start) * (low.slope / (low.slope - high.slope)));
        if abs(middle.slope) < LEVEL {
            return middle.contact;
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
    if high.contact.gap < low.contact.gap {
        return high.contact;
    }
    return low.contact;
}
