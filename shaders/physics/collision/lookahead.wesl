// Lookahead: chooses a row's contact plane at the point where the pair's free paths first touch.

import package::host::constants::{MOST_LOOKS, TINY};
import package::physics::collision::surface::DIRECTIONLESS;

// The predicted normal and gap of two spheres. `between` is the present normal and gap, and `path`
// is that of the first sphere, relative to the second.
fn between_spheres(between: vec4<f32>, radii: f32, path: vec3<f32>) -> vec4<f32> {
    let apart = max(radii + between.w, DIRECTIONLESS);
    let square = max(dot(path, path), TINY);
    let closing = -dot(path, between.xyz) * apart;
    let clear = between.w * (apart + radii);
    let time_of_impact = clear / max(closing + sqrt(max(closing * closing - square * clear, 0.0)), TINY);
    let turned = normalize(between.xyz * apart + path * clamp(min(time_of_impact, closing / square), 0.0, 1.0));
    // In this form the gap carries no rounding from the distance between the centres.
    let bend = turned - between.xyz;
    return vec4(turned, between.w - min(0.5 * apart * dot(bend, bend), max(between.w, 0.0)));
}

// The state of a search along a ball's path. While `looks` remain, the caller measures at
// `path * ahead` and passes the result to `look`.
struct PathSearch {
    // The best tangent plane so far: its normal, and its distance from the start of the path.
    plane: vec4<f32>,
    first_normal: vec3<f32>,
    radius: f32,
    path: vec3<f32>,
    // The fractions of the path at which that plane was found, and at which to measure next.
    found_ahead: f32,
    ahead: f32,
    looks: u32,
}

fn along_path(away: vec4<f32>, radius: f32, path: vec3<f32>) -> PathSearch {
    let closing = -dot(path, away.xyz);
    let strikes = away.w > radius && closing > away.w - radius;
    return PathSearch(away, away.xyz, radius, path, 0.0, (away.w - radius) / max(closing, TINY), select(0u, MOST_LOOKS, strikes));
}

fn look(before: PathSearch, there: vec4<f32>) -> PathSearch {
    var it = before;
    it.looks--;
    let closing = -dot(it.path, there.xyz);
    let apart = closing * it.ahead + there.w;
    if apart < it.radius || dot(there.xyz, it.first_normal) <= 0.0 {
        it.ahead = 0.5 * (it.found_ahead + it.ahead);
        return it;
    }
    it.plane = vec4(there.xyz, apart);
    it.found_ahead = it.ahead;
    it.ahead = (apart - it.radius) / max(closing, TINY);
    it.looks = select(0u, it.looks, closing > apart - it.radius);
    return it;
}
