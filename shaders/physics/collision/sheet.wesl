// The narrowphase of a box against a mesh or a revolved wall, which are sheets without thickness.
// Each search is from the box's core, a slightly smaller box, and the gap is then measured to the
// true corner or edge.

import package::host::constants::{
    BOUNDLESS, DEEPEST, EDGE_STRIDES, FAR, HALVINGS, INSET, LYING, OUTWARD, OVERHANG, RIM_POINTS,
};
import package::narrowphase::collector::offer;
import package::physics::collision::feature::with_normal;
import package::physics::collision::mesh::{
    Facet, Occluders, bvh, corner_of, facets, mesh_facets, mesh_nearest, node_span,
};
import package::physics::collision::query::{ContactPoint, query};
import package::physics::collision::solid::Ball;
import package::physics::collision::surface::{
    DIRECTIONLESS, perpendicular, surface_distance, surface_feature,
};
import package::physics::collision::wall::{in_own_axes, is_mesh};
import package::physics::number::{across, highest_of};

// The data of one box-sheet search. Points and directions are in the box's axes, from its centre.
struct Sheet {
    // The centre and the axes of the box, in the wall's own axes.
    centre: vec3<f32>,
    axes: mat3x3<f32>,
    size: vec3<f32>,
    inset: f32,
    core: vec3<f32>,
    limit: f32,
}

var<private> sheet: Sheet;
// For each quarter of each face, the best vertex so far and its score.
var<private> vertices: array<vec4<f32>, 24>;

fn sheet_axis(number: u32) -> vec3<f32> {
    return vec3<f32>(vec3(number % 3u) == vec3(0u, 1u, 2u));
}

fn ends_in(bits: u32) -> vec3<f32> {
    return select(vec3(-1.0), vec3(1.0), (vec3(bits) & vec3(1u, 2u, 4u)) != vec3(0u));
}

fn search_sheet(limit: f32) {
    let solid = query.searched;
    let wall = query.wall;
    let inset = INSET * solid.inner;
    let axes = mat3x3(in_own_axes(wall, solid.axes[0]), in_own_axes(wall, solid.axes[1]), in_own_axes(wall, solid.axes[2]));
    sheet = Sheet(in_own_axes(wall, query.apart), axes, solid.size, inset, solid.size - inset, limit);
    for (var corner = 0u; corner < 8u; corner++) {
        search_corner(ends_in(corner));
    }
    for (var edge = 0u; edge < 12u; edge++) {
        let along = edge / 4u;
        let ends = ends_in(edge);
        search_edge(sheet_axis(along), sheet_axis(along + 1u) * ends.x + sheet_axis(along + 2u) * ends.y);
    }
    search_faces();
}

// Offers a point of the box, given the normal that points at the box there and the gap.
fn offer_point(point: vec3<f32>, normal: vec3<f32>, width: f32) {
    if width < sheet.limit {
        let feature = select(0u, with_normal(0u, sheet.axes * normal), is_mesh(query.wall));
        offer(ContactPoint(Ball(point / sheet.size, 0.0, feature), query.searched.axes * normal, width));
    }
}

fn nearest_round(own: vec3<f32>) -> Facet {
    let away = surface_distance(query.wall, own);
    let feature = surface_feature(query.wall, own);
    return Facet(away.xyz, away.w, feature.xyz, feature.w > 0.0, 0u);
}

fn sheet_nearest(point: vec3<f32>) -> Facet {
    let own = sheet.centre + sheet.axes * point;
    var facet: Facet;
    if is_mesh(query.wall) {
        facet = mesh_nearest(u32(query.wall.segment.x), own, FAR, Occluders());
    } else {
        facet = nearest_round(own);
    }
    facet.normal = facet.normal * sheet.axes;
    return facet;
}

// The normal and the signed distance. Both are reversed if the sheet has entered the core, since it
// is then behind the point that it was measured from.
fn sheet_signed(point: vec3<f32>, normal: vec3<f32>, apart: f32) -> vec4<f32> {
    let is_inside = highest_of(abs(point - normal * apart) - sheet.core) < 1e-3 * sheet.inset;
    return vec4(normal, apart) * select(1.0, -1.0, is_inside && dot(normal, point) > 0.0);
}

fn search_corner(ends: vec3<f32>) {
    let point = sheet.core * ends;
    let own = sheet.centre + sheet.axes * point;
    var count = 1u;
    if is_mesh(query.wall) {
        count = mesh_facets(query.wall, own, vec3(0.0), 1.75 * sheet.inset, 1.75 * sheet.inset + sheet.limit);
    } else {
        facets[0] = nearest_round(own);
    }
    for (var index = 0u; index < count; index++) {
        let away = sheet_signed(point, facets[index].normal * sheet.axes, facets[index].distance);
        let way = select(-away.xyz * sheet.inset, sheet.size * ends - point, facets[index].is_face);
        offer_point(point + way, away.xyz, away.w + dot(way, away.xyz));
    }
}

fn search_edge(along: vec3<f32>, ends: vec3<f32>) {
    let middle = sheet.core * ends;
    let half = dot(sheet.core, along);
    let near = 1.42 * sheet.inset + sheet.limit;
    var span = vec2(-half);
    // The slope and the distance at the start of the span. The first span is empty.
    var last = vec2(BOUNDLESS, 0.0);
    while span.x < half {
        let next = sheet_nearest(middle + along * span.y);
        let could_close = last.y + next.distance - (span.y - span.x) < 2.0 * near;
        for (var side = 0u; side < 2u; side++) {
            let slope = select(-LYING, LYING, side == 1u);
            if could_close && last.x < slope && slope <= dot(next.normal, along) {
                offer_edge(middle, along, ends, span, slope);
            }
        }
        last = vec2(dot(next.normal, along), next.distance);
        span = vec2(span.y, min(span.y + max(next.distance - near, half * (2.001 / f32(EDGE_STRIDES))), half));
    }
}

// Bisects for the point of an edge at which the distance to the sheet has the given `slope`, and
// offers it.
fn offer_edge(middle: vec3<f32>, along: vec3<f32>, ends: vec3<f32>, whole: vec2<f32>, slope: f32) {
    var span = whole;
    var point: vec3<f32>;
    var facet: Facet;
    for (var halving = 0u; halving < HALVINGS; halving++) {
        let at = 0.5 * (span.x + span.y);
        point = middle + along * at;
        facet = sheet_nearest(point);
        span = select(vec2(at, span.y), vec2(span.x, at), dot(facet.normal, along) >= slope);
    }
    let away = sheet_signed(point, facet.normal, facet.distance);
    let sideways = across(away.xyz, along);
    if length(sideways) <= 0.5 || highest_of(away.xyz * ends) > OVERHANG {
        return;
    }
    let normal = normalize(sideways);
    let way = select(-normal, ends, facet.is_face || any(facet.edge != vec3(0.0))) * sheet.inset;
    offer_point(point + way, normal, away.w * length(sideways) + dot(way, normal));
}

fn search_faces() {
    for (var quarter = 0u; quarter < 24u; quarter++) {
        vertices[quarter] = vec4(BOUNDLESS);
    }
    if is_mesh(query.wall) {
        search_vertices(u32(query.wall.segment.x));
    } else {
        search_rim(query.wall.vector, query.wall.segment.xy);
        search_rim(query.wall.vector, query.wall.segment.zw);
    }
    for (var quarter = 0u; quarter < 24u; quarter++) {
        if vertices[quarter].w < BOUNDLESS {
            let outward = sheet_axis(quarter / 8u) * ends_in(quarter);
            let width = dot(vertices[quarter].xyz, outward) - dot(sheet.size, abs(outward));
            offer_point(vertices[quarter].xyz - outward * width, -outward, width);
        }
    }
}

// Keeps a point of the sheet if it is the best so far under its quarter of a face. `own` is in the
// wall's axes.
fn note_vertex(own: vec3<f32>) {
    let point = (own - sheet.centre) * sheet.axes;
    let beyond = abs(point) - sheet.size;
    let face = select(u32(beyond.y > beyond.x), 2u, beyond.z > max(beyond.x, beyond.y));
    let aside = max(dot(beyond, sheet_axis(face + 1u)), dot(beyond, sheet_axis(face + 2u)));
    if highest_of(beyond) >= sheet.limit || aside >= -sheet.inset {
        return;
    }
    let outness = dot(across(abs(point), sheet_axis(face)), 1.0 / sheet.size);
    let score = highest_of(beyond) - outness * sheet.inset * (OUTWARD / INSET);
    let quarter = 8u * face + dot(vec3<u32>(point >= vec3(0.0)), vec3(1u, 2u, 4u));
    if score < vertices[quarter].w {
        vertices[quarter] = vec4(point, score);
    }
}

fn search_vertices(root: u32) {
    var nodes: array<u32, DEEPEST>;
    nodes[0] = root;
    for (var depth = 1u; depth > 0u;) {
        depth--;
        let node = nodes[depth];
        var is_near = true;
        for (var axis = 0u; axis < 3u; axis++) {
            let span = node_span(node, sheet.centre, sheet.axes * sheet_axis(axis));
            is_near &= max(span.x, -span.y) < dot(sheet.size, sheet_axis(axis)) + sheet.limit;
        }
        let first = u32(bvh[3u * node].w);
        let count = u32(bvh[3u * node + 1u].w);
        if is_near && count == 0u {
            nodes[depth] = first;
            nodes[depth + 1u] = first + 1u;
            depth += 2u;
        }
        for (var corner = 0u; corner < select(0u, 3u * count, is_near); corner++) {
            note_vertex(corner_of(first + corner / 3u, corner));
        }
    }
}

// Samples a rim at its furthest points along each axis of the box, and at some between. `rim` is
// its radius and height.
fn search_rim(axis: vec3<f32>, rim: vec2<f32>) {
    for (var side = 0u; side < 3u; side++) {
        let way = across(sheet.axes * sheet_axis(side), axis);
        var spoke = perpendicular(axis);
        if length(way) > 1e3 * DIRECTIONLESS {
            spoke = normalize(way);
        }
        for (var point = 0u; point < RIM_POINTS; point++) {
            note_vertex(axis * rim.y + spoke * rim.x);
            spoke = normalize(spoke + cross(axis, spoke));
        }
    }
}
