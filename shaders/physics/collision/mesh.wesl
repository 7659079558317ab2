// The narrowphase of a ball against a mesh. Each contact's plane occludes the triangles behind it.

import package::base::params::params;
import package::host::buffers::BVH_BUFFER;
import package::host::constants::{BOUNDLESS, DEEPEST, FACETS, NO_ROW, ROUNDING, TINY};
import package::physics::collision::lookahead::{along_path, look};
import package::physics::collision::surface::{DIRECTIONLESS, Surface};
import package::physics::dynamics::rotation::unrotated;

// A tangent plane of a mesh, as seen from a point.
struct Facet {
    normal: vec3<f32>,
    distance: f32,
    edge: vec3<f32>,
    is_face: bool,
    triangle: u32,
}

// Occluding planes: the first `count` of `facets`. They hide what lies behind them or, with
// `both_sides`, only what lies in them.
struct Occluders {
    count: u32,
    slack: f32,
    both_sides: bool,
    // The radius of the ball that the planes constrain, and how far it can move. Whatever it cannot
    // reach is hidden too, which shortens the search of a gently curved mesh.
    radius: f32,
    travel: f32,
}

// A node has three entries: its centre and first index, its half size and triangle count, and its
// orientation. From `params.first_triangle` on, a triangle has four: its plane and its corners.
@group(0) @binding(BVH_BUFFER) var<storage, read_write> bvh: array<vec4<f32>>;
var<private> facets: array<Facet, FACETS>;

// Whether plane `index` hides a node or a triangle. `span` is its least and greatest extent along
// the plane's normal, and `square` is a lower bound on its squared distance.
fn hides(occluders: Occluders, index: u32, square: f32, span: vec2<f32>) -> bool {
    let apart = facets[index].distance;
    let heights = span + apart;
    if heights.y <= occluders.slack {
        return !(occluders.both_sides && heights.x < -occluders.slack);
    }
    let ways = vec2(sqrt(max(square - apart * apart, 0.0)) - occluders.travel, occluders.radius - heights.y);
    let clear = occluders.radius - occluders.slack;
    return all(ways > vec2(0.0)) && dot(ways, ways) >= clear * clear;
}

fn squared_distance(node: u32, point: vec3<f32>) -> f32 {
    let local = unrotated(bvh[3u * node + 2u], point - bvh[3u * node].xyz);
    let beyond = max(abs(local) - bvh[3u * node + 1u].xyz, vec3(0.0));
    return dot(beyond, beyond);
}

fn node_span(node: u32, point: vec3<f32>, normal: vec3<f32>) -> vec2<f32> {
    let half = dot(abs(unrotated(bvh[3u * node + 2u], normal)), bvh[3u * node + 1u].xyz);
    return dot(bvh[3u * node].xyz - point, normal) + vec2(-half, half);
}

fn hides_node(occluders: Occluders, node: u32, point: vec3<f32>, square: f32) -> bool {
    for (var index = 0u; index < occluders.count; index++) {
        if hides(occluders, index, square, node_span(node, point, facets[index].normal)) {
            return true;
        }
    }
    return false;
}

fn corner_of(triangle: u32, corner: u32) -> vec3<f32> {
    return bvh[params.first_triangle + 4u * triangle + 1u + corner % 3u].xyz;
}

fn hides_triangle(occluders: Occluders, triangle: u32, point: vec3<f32>, square: f32) -> bool {
    for (var index = 0u; index < occluders.count; index++) {
        var span = vec2(BOUNDLESS, -BOUNDLESS);
        for (var corner = 0u; corner < 3u; corner++) {
            let arm = corner_of(triangle, corner) - point;
            let height = dot(arm, facets[index].normal);
            let rounding = ROUNDING * dot(abs(arm), vec3(1.0));
            span = vec2(min(span.x, height + rounding), max(span.y, height - rounding));
        }
        if hides(occluders, index, square, span) {
            return true;
        }
    }
    return false;
}

fn face_of(triangle: u32, point: vec3<f32>) -> Facet {
    let plane = bvh[params.first_triangle + 4u * triangle];
    let height = dot(point, plane.xyz) - plane.w;
    return Facet(select(plane.xyz, -plane.xyz, height < 0.0), abs(height), vec3(0.0), true, triangle);
}

fn nearest_of(face: Facet, point: vec3<f32>) -> Facet {
    let normal = bvh[params.first_triangle + 4u * face.triangle].xyz;
    var best = face;
    for (var side = 0u; side < 3u; side++) {
        let start = corner_of(face.triangle, side);
        let edge = corner_of(face.triangle, side + 1u) - start;
        if dot(cross(edge, point - start), normal) >= 0.0 {
            continue;
        }
        let square = max(dot(edge, edge), TINY);
        let along = dot(point - start, edge) / square;
        let away = point - start - edge * clamp(along, 0.0, 1.0);
        let apart = length(away);
        if best.is_face || apart < best.distance {
            let way = select(face.normal, away / max(apart, DIRECTIONLESS), apart > DIRECTIONLESS);
            best = Facet(way, apart, select(vec3(0.0), edge * inverseSqrt(square), 0.0 < along && along < 1.0), false, face.triangle);
        }
    }
    return best;
}

// The nearest triangle within `limit` that no occluding plane hides, or `NO_ROW` if there is none.
fn mesh_nearest(root: u32, point: vec3<f32>, limit: f32, given: Occluders) -> Facet {
    let handicap = ROUNDING * (length(point) + 1.0);
    var occluders = given;
    occluders.slack += handicap;
    var best = Facet(vec3(0.0, 0.0, 1.0), limit, vec3(0.0), true, NO_ROW);
    var least = limit;
    var nodes: array<u32, DEEPEST>;
    var bounds: array<f32, DEEPEST>;
    nodes[0] = root;
    bounds[0] = squared_distance(root, point);
    for (var depth = 1u; depth > 0u;) {
        depth--;
        let node = nodes[depth];
        if bounds[depth] >= least * least || hides_node(occluders, node, point, bounds[depth]) {
            continue;
        }
        let first = u32(bvh[3u * node].w);
        let count = u32(bvh[3u * node + 1u].w);
        if count == 0u {
            let both = vec2(squared_distance(first, point), squared_distance(first + 1u, point));
            let later = u32(both.x < both.y);
            nodes[depth] = first + later;
            bounds[depth] = max(both.x, both.y);
            nodes[depth + 1u] = first + 1u - later;
            bounds[depth + 1u] = min(both.x, both.y);
            depth += 2u;
        }
        for (var triangle = first; triangle < first + count; triangle++) {
            let face = face_of(triangle, point);
            if face.distance >= least {
                continue;
            }
            let facet = nearest_of(face, point);
            let rank = facet.distance + select(handicap, 0.0, facet.is_face);
            if rank < least && !hides_triangle(occluders, triangle, point, facet.distance * facet.distance) {
                best = facet;
                least = rank;
            }
        }
    }
    return best;
}

// Fills `facets` with the planes that keep a ball off all of a mesh within `limit`, and returns
// their number. An edge's plane is taken where `path` meets the edge.
fn mesh_facets(mesh: Surface, point: vec3<f32>, path: vec3<f32>, radius: f32, limit: f32) -> u32 {
    let slack = mesh.segment.z * max(radius, 0.1);
    for (var count = 0u; count < FACETS; count++) {
        let occluders = Occluders(count, slack, false, radius, limit - radius);
        let facet = mesh_nearest(u32(mesh.segment.x), point, limit, occluders);
        if facet.triangle == NO_ROW {
            return count;
        }
        var rises = false;
        for (var index = 0u; index < count; index++) {
            rises |= hides(occluders, index, 0.0, vec2(-facet.distance * dot(facet.normal, facets[index].normal)));
        }
        let face = face_of(facet.triangle, point);
        facets[count] = facet;
        if rises && face.distance >= min(facets[0].distance, radius) - slack {
            facets[count] = face;
        } else if !facet.is_face {
            facets[count] = mesh_predicted(facet, point, radius, path);
        }
    }
    return FACETS;
}

fn mesh_predicted(facet: Facet, point: vec3<f32>, radius: f32, path: vec3<f32>) -> Facet {
    var it = along_path(vec4(facet.normal, facet.distance), radius, path);
    while it.looks > 0u {
        let ahead = point + path * it.ahead;
        let there = nearest_of(face_of(facet.triangle, ahead), ahead);
        it = look(it, vec4(there.normal, there.distance));
    }
    return Facet(it.plane.xyz, it.plane.w, facet.edge, false, facet.triangle);
}

// A sort key that orders a sphere's facets alike from step to step, so that each keeps its history.
// Facets that it touches or will touch come first, and each group is ordered by direction.
fn precedence(normal: vec3<f32>, gap_after_step: f32, touching: f32) -> f32 {
    return dot(normal, vec3(0.13, 0.31, 0.94)) + select(0.0, 4.0, gap_after_step < touching);
}
