// The narrowphase: measure each listed pair, and make a row for those that the step could close.
// Rows of one colour share no body, so their order among themselves cannot change a result.

@group(0) @binding(3) var<storage, read> spans: array<Span>;
@group(0) @binding(4) var<storage, read> pairs: array<Pair>;
@group(0) @binding(5) var<storage, read> histories: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read_write> terms: array<vec2<f32>>;
@group(0) @binding(7) var<storage, read> places: array<vec4<u32>>;
@group(0) @binding(8) var<storage, read> regions: array<vec4<i32>>;
@group(0) @binding(9) var<storage, read> probes: array<vec4<f32>>;
@group(0) @binding(10) var<storage, read> surfaces: array<Surface>;
@group(0) @binding(11) var<storage, read_write> row_pairs: array<u32>;
@group(0) @binding(12) var<storage, read_write> row_slots: array<vec2<u32>>;
// The normal and the bias.
@group(0) @binding(13) var<storage, read_write> row_normals: array<vec4<f32>>;
// The impulse and the friction coefficient.
@group(0) @binding(14) var<storage, read_write> even_impulses: array<vec4<f32>>;

var<workgroup> kept: atomic<u32>;
var<workgroup> first_row: u32;

struct Row {
    needed: bool,
    normal: vec4<f32>,
    impulse: vec4<f32>,
}

@compute @workgroup_size(WORKGROUP)
fn make_rows(thread: Thread) {
    let item = item_of(thread);
    var row = Row();
    if item < status.padded_pairs && pairs[item].grain != pairs[item].partner {
        row = measure(item);
    }
    var rank = 0u;
    if row.needed {
        rank = atomicAdd(&kept, 1u);
    }
    workgroupBarrier();
    if thread.lane == 0u && atomicLoad(&kept) > 0u {
        var colour = 0u;
        while colour + 1u < status.colours && spans[colour + 1u].start <= item {
            colour++;
        }
        first_row = spans[colour].start + atomicAdd(&status.by_colour[colour], atomicLoad(&kept));
    }
    workgroupBarrier();
    if row.needed {
        row_pairs[first_row + rank] = item;
        row_slots[first_row + rank] = pairs[item].slots;
        row_normals[first_row + rank] = row.normal;
        even_impulses[first_row + rank] = row.impulse;
    }
}

fn measure(item: u32) -> Row {
    let pair = pairs[item];
    let place = places[pair.grain];
    let a = probes[pair.grain];
    var b = vec4(0.0);
    var between: vec4<f32>;
    if is_surface(pair.partner) {
        between = surface_distance(surfaces[pair.partner - SURFACE], point_of(place, regions[pair.grain]));
        between -= vec4(0.0, 0.0, 0.0, radius_of(place));
    } else {
        b = probes[pair.partner];
        between = gap(place, places[pair.partner]);
    }
    let normal = between.xyz;
    let width = between.w;
    let opening = dot(a.xyz - b.xyz, normal);
    let history = histories[item];
    let old = terms[item];
    if clearance(a, b, width, opening) >= 0.0 && history.w + old.x <= 0.0 {
        return Row();
    }
    let easy = ease(history.w, radius_of(place));
    let allowance = remaining_allowance(old.x, width, easy, radius_of(place));
    if old.x > 0.0 {
        terms[item] = vec2(allowance, old.y);
    }
    let per_diameter = -0.5 / radius_of(place);
    raise(OVERLAP, width * per_diameter);
    raise(EXCESS, (width + allowance) * per_diameter);
    raise(IMPACT, select(0.0, opening * per_diameter, width + opening * params.seconds < 0.0));
    return Row(true, vec4(normal, bias(width, allowance, easy)), vec4(first_guess(history, normal), old.y));
}
