// A shape in a pose, and the distance from a point to it.

import package::base::point::{Point, offset, point_of, radius_of};
import package::host::buffers::{FORMS_BUFFER, MEMBERS_BUFFER};
import package::host::constants::{BOX, CLUMP, ELLIPSOID, MESH_INNER, SPHERE, TORUS};
import package::host::variant::{HAS_MESHES, HAS_PRESSES, KINDS};
import package::physics::collision::ellipsoid::ellipsoid_distance;
import package::physics::collision::surface::{DIRECTIONLESS, block_distance};
import package::physics::dynamics::motion::Motion;
import package::physics::dynamics::rotation::axes_of;

// A shape in its principal axes. `src/model/form.rs` describes the fields.
struct Form {
    size: vec3<f32>,
    kind: u32,
    gyration: vec3<f32>,
    inner: f32,
    force: vec3<f32>,
    outer: f32,
    // The growth rate, the outer radius at which a cell divides, and a daughter's largest rotation.
    growth: vec3<f32>,
    core: f32,
    members: vec4<u32>,
}

// A grain, or a body treated as one. Its spin is its angular velocity times its radius.
struct Grain {
    position: Point,
    orientation: vec4<f32>,
    velocity: vec3<f32>,
    radius: f32,
    spin: vec3<f32>,
    inverse_mass: f32,
    id: u32,
    form: u32,
}

struct Solid {
    position: Point,
    axes: mat3x3<f32>,
    size: vec3<f32>,
    inner: f32,
    members: vec2<u32>,
    kind: u32,
}

// A ball inscribed in a solid. `at` is its centre, in the solid's axes and in units of its `size`.
struct Ball {
    at: vec3<f32>,
    radius: f32,
    feature: u32,
}

@group(0) @binding(FORMS_BUFFER) var<storage, read_write> forms: array<Form>;
@group(0) @binding(MEMBERS_BUFFER) var<storage, read_write> members: array<vec4<f32>>;

// Whether the solid is of this kind. The code for kinds that the scene lacks is compiled away.
fn is(solid: Solid, kind: u32) -> bool {
    return (KINDS & (1u << kind)) != 0u && solid.kind == kind;
}

fn grain_from(place: vec4<u32>, region: vec4<i32>, orientation: vec4<f32>, motion: Motion, form: u32) -> Grain {
    return Grain(point_of(place, region), orientation, motion.velocity, radius_of(place), motion.spin, motion.inverse_mass, u32(region.w), form);
}

fn form_of(grain: Grain) -> Form {
    return forms[grain.form];
}

fn grows(form: Form) -> bool {
    return form.growth.x > 0.0;
}

// The factor by which a grain of outer `radius` scales this form.
fn scale_of(form: Form, radius: f32) -> f32 {
    return select(radius / form.outer, 1.0, grows(form));
}

// The furthest that one radian of rotation can move the surface.
fn swing_of(form: Form, radius: f32) -> f32 {
    return max(radius - form.core * scale_of(form, radius), 0.0);
}

fn solid_of(grain: Grain) -> Solid {
    let form = form_of(grain);
    let scale = scale_of(form, grain.radius);
    var size = form.size * scale;
    if grows(form) {
        size.z = grain.radius - form.inner;
    }
    return Solid(grain.position, axes_of(grain.orientation), size, form.inner * scale, form.members.xy, form.kind);
}

// The vector from the solid's centre to the centre of a ball, in world axes.
fn arm_to(solid: Solid, at: vec3<f32>) -> vec3<f32> {
    return solid.axes * (at * solid.size);
}

fn member_of(solid: Solid, index: u32) -> Ball {
    let it = members[solid.members.x + index];
    return Ball(it.xyz, it.w * solid.inner, index);
}

// The thickness that the solid's balls add to `size` on every side.
fn skin_of(solid: Solid) -> f32 {
    return select(0.0, solid.inner, solid.kind >= SPHERE);
}

// An upper bound on the distance from the centre to any point of the solid.
fn outer_of(solid: Solid) -> f32 {
    return length(solid.size) + skin_of(solid);
}

// A lower bound on the distance to `point`: the distance from the solid's rounded bounding box.
fn solid_clearance(solid: Solid, point: Point) -> f32 {
    return length(max(abs(offset(point, solid.position) * solid.axes) - solid.size, vec3(0.0))) - skin_of(solid);
}

// Whether the solid stands for a body's mesh, which is marked by a huge inner radius.
fn is_carried_mesh(solid: Solid) -> bool {
    return (HAS_MESHES || HAS_PRESSES) && solid.inner > 0.1 * MESH_INNER;
}

fn from_ball(away: vec3<f32>, radius: f32, lost: vec3<f32>) -> vec4<f32> {
    let apart = length(away);
    return vec4(select(lost, away / max(apart, DIRECTIONLESS), apart > DIRECTIONLESS), apart - radius);
}

// The outward normal of `point`, with the signed distance in `w`. For a clump, only one `member` is
// measured.
fn solid_distance(solid: Solid, member: u32, point: vec3<f32>) -> vec4<f32> {
    let local = point * solid.axes;
    let any_way = vec3(1.0, 0.0, 0.0);
    var away: vec4<f32>;
    if is(solid, BOX) {
        away = block_distance(-solid.size, solid.size, local);
    } else if is(solid, ELLIPSOID) {
        away = ellipsoid_distance(solid.size, solid.inner, local);
    } else if is(solid, TORUS) {
        let outward = from_ball(vec3(local.xy, 0.0), 0.0, any_way).xyz;
        away = from_ball(local - outward * solid.size.x, solid.inner, vec3(0.0, 0.0, 1.0));
    } else if is(solid, CLUMP) {
        let ball = member_of(solid, member);
        away = from_ball(local - ball.at * solid.size, ball.radius, any_way);
    } else {
        away = from_ball(local - vec3(0.0, 0.0, clamp(local.z, -solid.size.z, solid.size.z)), solid.inner, any_way);
    }
    return vec4(solid.axes * away.xyz, away.w);
}

// The inscribed ball that touches an ellipsoid's surface where the inward normal is `normal`.
fn ball_facing(solid: Solid, normal: vec3<f32>) -> Ball {
    let local = normal * solid.axes;
    let square = solid.inner * solid.inner;
    let support = length(local * solid.size);
    return Ball((square / solid.size - solid.size) * local / support, square / support, 0u);
}
