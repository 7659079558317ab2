// Regions of space: the zones of sinks and gauges, and the periodic box.

import package::base::params::params;
import package::base::point::{Point, offset};
import package::host::constants::{BLOCK, FAR, GONE, PLANE, REVOLVED};
import package::host::variant::IS_PERIODIC;
import package::physics::number::across;

struct Zone {
    anchor_low: vec3<u32>,
    // The kind of a surface, reused. `PLANE` means all below the anchor, and `GONE` means
    // everywhere.
    kind: u32,
    anchor_high: vec3<i32>,
    // The sink's number, if the zone is a sink's.
    number: u32,
    // A block's two corners. For a cone, `near` is its axis, and `far` its two radii and its
    // length.
    near: vec4<f32>,
    far: vec4<f32>,
}

fn from_anchor(zone: Zone, point: Point) -> vec3<f32> {
    return offset(point, Point(zone.anchor_low, zone.anchor_high));
}

fn zone_contains(zone: Zone, position: Point) -> bool {
    let point = from_anchor(zone, position);
    if zone.kind == PLANE {
        return point.z < 0.0;
    }
    if zone.kind == REVOLVED {
        let along = dot(point, zone.near.xyz) / zone.far.z;
        return along >= 0.0 && along < 1.0 && length(across(point, zone.near.xyz)) < zone.far.x + (zone.far.y - zone.far.x) * along;
    }
    return zone.kind == GONE || (zone.kind == BLOCK) == (all(point >= zone.near.xyz) && all(point < zone.far.xyz));
}

// Shifts a point by at most one period along each axis, according to the signs of `periods`.
fn shifted(point: Point, periods: vec3<i32>) -> Point {
    let size = params.period_size;
    let back = Point(vec3(0u) - size.low, -size.high - vec3<i32>(size.low != vec3(0u)));
    let low = point.low + select(select(vec3(0u), size.low, periods > vec3(0)), back.low, periods < vec3(0));
    let high = select(select(vec3(0), size.high, periods > vec3(0)), back.high, periods < vec3(0));
    return Point(low, point.high + high + vec3<i32>(low < point.low));
}

fn period_in_units() -> vec3<f32> {
    return offset(params.period_size, Point());
}

fn repeats() -> vec3<bool> {
    return period_in_units() > vec3(0.0);
}

fn wrapped(point: Point) -> Point {
    let under = offset(point, params.period_start) < vec3(0.0);
    let over = offset(point, shifted(params.period_start, vec3(1))) >= vec3(0.0);
    return shifted(point, vec3<i32>(under) - vec3<i32>(over));
}

// The number of periods by which `point` must shift to come nearest to `other`.
fn towards(point: Point, other: Point) -> vec3<i32> {
    return vec3<i32>(round(offset(other, point) / select(vec3(FAR), period_in_units(), repeats())));
}

fn nearest_image(point: Point, other: Point) -> Point {
    if IS_PERIODIC {
        return shifted(point, towards(point, other));
    }
    return point;
}
