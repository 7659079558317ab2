// Fixed-point positions. They are 64-bit integers, so a slow grain moves equally well everywhere.

import package::host::constants::QUANTA_PER_UNIT;

// The point at `arm` from `point`. Unlike `moved`, it takes a displacement of any length.
fn beside(point: Point, arm: vec3<f32>) -> Point {
    let period = 4294967296.0 / QUANTA_PER_UNIT;
    let periods = floor(arm / period + 0.5);
    return moved(Point(point.low, point.high + vec3<i32>(periods)), quanta(arm - periods * period));
}

// A position: a 64-bit count of quanta on each axis.
struct Point {
    low: vec3<u32>,
    high: vec3<i32>,
}

// `place` is a grain's entry of `positions_low`: the low words and the radius. `region` is its
// entry of `positions_high`: the high words and the id.
fn point_of(place: vec4<u32>, region: vec4<i32>) -> Point {
    return Point(place.xyz, region.xyz);
}

fn radius_of(place: vec4<u32>) -> f32 {
    return bitcast<f32>(place.w);
}

// Rounds a displacement to whole quanta, the unit of positions.
fn quanta(by: vec3<f32>) -> vec3<i32> {
    return vec3<i32>(round(by * QUANTA_PER_UNIT));
}

fn moved(point: Point, by: vec3<i32>) -> Point {
    let low = point.low + bitcast<vec3<u32>>(by);
    return Point(low, point.high + (by >> vec3(31u)) + vec3<i32>(low < point.low));
}

// `a - b` in quanta, from the low words alone. The points must be known to be near each other.
fn word_difference(a: vec3<u32>, b: vec3<u32>) -> vec3<f32> {
    return vec3<f32>(bitcast<vec3<i32>>(a - b));
}

// The whole periods of the low words that `word_difference` leaves out.
fn periods_between(a: Point, b: Point) -> vec3<i32> {
    return a.high - b.high - vec3<i32>(a.low < b.low) + vec3<i32>((a.low - b.low) >> vec3(31u));
}

// The vector `a - b`, for points at any distance.
fn offset(a: Point, b: Point) -> vec3<f32> {
    return (vec3<f32>(periods_between(a, b)) * 4294967296.0 + word_difference(a.low, b.low))
        / QUANTA_PER_UNIT;
}
