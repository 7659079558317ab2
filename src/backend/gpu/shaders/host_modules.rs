//! Generates the modules that shaders import from the host, so that no number is written twice.

use strum::VariantArray;

use super::buffer::{ACCEPTED, Buffer};
use super::layout::{
    CAUGHT_WORDS, COLOURS, DETOUR, GRID_WIDTH, GROUPS_PER_BODY, NO_ROW, POSES, SCAN_BLOCK, SEATS,
    SPARE_ROWS, SUM_WORDS, UNLIMITED, WIDE_WORKGROUP, WORKGROUP, highest, kind, launch, since, sum,
};
use super::variant::Variant;
use crate::backend::{BID_STRIDE, SPLIT_DEGREE};
use crate::model::{
    BodyCollider, ColliderId, FACETS, FIXED_BELOW, FIXING, GaugeKind, JointKind, Kind, Part,
    QUANTA_PER_UNIT, Shapes,
};
use crate::physics::collision::boxes::{ASKEW, GRAZE, PARALLEL};
use crate::physics::collision::curve::{ARCS, FLAT, LENGTHS, LONGEST_STRIDE};
use crate::physics::collision::descent::{NEARLY_LEVEL, STARTS};
use crate::physics::collision::ellipsoid::{GAP_NOISE, LAST_STEP, LEVEL, MOST_TRIES};
use crate::physics::collision::facets::GENTLE;
use crate::physics::collision::feature::ALIKE;
use crate::physics::collision::grid::{FINEST_SHIFT, LEVELS};
use crate::physics::collision::mesh::{DEEPEST, ROUNDING};
use crate::physics::collision::query::SAME_PLACE;
use crate::physics::collision::surface::FAR;
use crate::physics::collision::tiling::{MOST_PHASES, TILE_SHIFT};
use crate::physics::collision::{lookahead, sheet};
use crate::physics::contact::cone::TANGENTIAL_MOBILITY;
use crate::physics::contact::laws::{COHESION_RANGE, TOUCHING};
use crate::physics::contact::{SPIN_MOBILITY, TUNNELLING, spring};
use crate::physics::dynamics::motion::LARGEST_SWEPT_RADIUS;
use crate::physics::gauge::{CELL_CONTACTS, PER_MOMENT, PER_WEAR};
use crate::physics::joints::island::{HASTY_PASSES, MOST_PASSES, RELEASE};
use crate::physics::joints::joint::{LEAST_LOOKAHEAD, LIMIT, MOTOR, SPRING};
use crate::physics::solver::monitor::LEAST_DAMPING;
use crate::physics::{TINY, fluid, heat};

/// The name and the text of each module of `package::host`.
pub fn all() -> [(&'static str, String); 3] {
    [("buffers", buffers()), ("variant", variant()), ("constants", constants())]
}

fn buffers() -> String {
    let number =
        |&buffer: &Buffer| format!("const {}_BUFFER = {}u;\n", <&str>::from(buffer), buffer as u32);
    Buffer::VARIANTS
        .iter()
        .map(number)
        .chain([format!("const ACCEPTED = {ACCEPTED}u;\n")])
        .collect()
}

fn variant() -> String {
    let declare = |(name, kind, _)| format!("override {name}: {kind};\n");
    Variant::default().overrides().into_iter().map(declare).collect()
}

fn constants() -> String {
    let sizes = [
        ("WORKGROUP", WORKGROUP as usize),
        ("GRID_WIDTH", GRID_WIDTH as usize),
        ("SCAN_BLOCK", SCAN_BLOCK as usize),
        ("COLOURS", COLOURS),
        ("WIDE_WORKGROUP", WIDE_WORKGROUP as usize),
        ("SPARE_ROWS", SPARE_ROWS as usize),
        ("SUM_WORDS", SUM_WORDS),
        ("LEVELS", LEVELS),
        ("FINEST_SHIFT", FINEST_SHIFT as usize),
        ("SPLIT_DEGREE", SPLIT_DEGREE as usize),
        ("SURFACE", ColliderId::SURFACE as usize),
        ("BODY_COLLIDER", ColliderId::BODY_COLLIDER as usize),
        ("DETOUR", DETOUR as usize),
        ("COLLIDERS_PER_BODY", BodyCollider::PER_BODY),
        ("SEATS", SEATS as usize),
        ("GROUPS_PER_BODY", GROUPS_PER_BODY as usize),
        ("MOST_PHASES", MOST_PHASES),
        ("TILE_SHIFT", TILE_SHIFT as usize),
        ("BID_STRIDE", BID_STRIDE as usize),
        ("NO_ROW", NO_ROW as usize),
        ("CAUGHT_WORDS", CAUGHT_WORDS),
        ("FACETS", FACETS),
        ("DEEPEST", DEEPEST),
        ("CELL_CONTACTS", CELL_CONTACTS),
        ("CELLS", GaugeKind::Cells as usize),
        ("FLOW", GaugeKind::Flow as usize),
        ("GROUPS", GaugeKind::Groups as usize),
        ("BANDS", GaugeKind::Bands as usize),
        ("TRIANGLES", GaugeKind::Triangles as usize),
        ("WEAR", GaugeKind::Wear as usize),
        ("MIXING", GaugeKind::Mixing as usize),
        ("HEAP", GaugeKind::Heap as usize),
        ("KEY_STRIDE", fluid::KEY_STRIDE as usize),
        ("BOX", Kind::Box as usize),
        ("ELLIPSOID", Kind::Ellipsoid as usize),
        ("SPHERE", Kind::Sphere as usize),
        ("CAPSULE", Kind::Capsule as usize),
        ("TORUS", Kind::Torus as usize),
        ("CLUMP", Kind::Clump as usize),
        ("MOST_MEMBERS", Shapes::MOST_MEMBERS as usize),
        ("MOST_TRIES", MOST_TRIES as usize),
        ("ARCS", ARCS as usize),
        ("LONGEST_STRIDE", LONGEST_STRIDE as usize),
        ("LENGTHS", LENGTHS as usize),
        ("START_COUNT", STARTS.len()),
        ("PART_SHIFT", ColliderId::PART_SHIFT as usize),
        ("POSES", POSES),
        ("MOST_LOOKS", lookahead::MOST_LOOKS as usize),
        ("EDGE_STRIDES", sheet::EDGE_STRIDES as usize),
        ("HALVINGS", sheet::HALVINGS as usize),
        ("RIM_POINTS", sheet::RIM_POINTS as usize),
        ("SPHERICAL", JointKind::Spherical as usize),
        ("REVOLUTE", JointKind::Revolute as usize),
        ("PRISMATIC", JointKind::Prismatic as usize),
        ("SPAN", JointKind::Span as usize),
        ("MOTOR", MOTOR),
        ("LIMIT", LIMIT),
        ("SPRING", SPRING),
        ("HASTY_PASSES", HASTY_PASSES as usize),
        ("MOST_PASSES", MOST_PASSES as usize),
    ];
    let reals = [
        ("QUANTA_PER_UNIT", QUANTA_PER_UNIT),
        ("LARGEST_SWEPT_RADIUS", LARGEST_SWEPT_RADIUS),
        ("TANGENTIAL_MOBILITY", TANGENTIAL_MOBILITY),
        ("SPIN_MOBILITY", SPIN_MOBILITY),
        ("TINY", TINY),
        ("TUNNELLING", TUNNELLING),
        ("LEAST_DAMPING", LEAST_DAMPING),
        ("LAST_STEP", LAST_STEP),
        ("LEVEL", LEVEL),
        ("FLAT", FLAT),
        ("NEARLY_LEVEL", NEARLY_LEVEL),
        ("GAP_NOISE", GAP_NOISE),
        ("SAME_PLACE", SAME_PLACE),
        ("ALIKE", ALIKE),
        ("GENTLE", GENTLE),
        ("PER_MOMENT", PER_MOMENT),
        ("PER_WEAR", PER_WEAR),
        ("PI", std::f64::consts::PI),
        ("FIXING", FIXING),
        ("FIXED_BELOW", FIXED_BELOW),
        ("PACKING_QUANTUM", fluid::PACKING_QUANTUM),
        ("FELT_CELLS", fluid::FELT_CELLS),
        ("DENSE", fluid::DENSE),
        ("DENSEST", fluid::DENSEST),
        ("KELVIN_QUANTUM", heat::KELVIN_QUANTUM),
        ("COHESION_RANGE", COHESION_RANGE),
        ("TOUCHING", TOUCHING),
        ("INHERITED", spring::INHERITED),
        ("FLAT_RADIUS", spring::FLAT_RADIUS),
        ("JUST_MET", spring::JUST_MET),
        ("STILL_CLOSING", spring::STILL_CLOSING),
        ("NIPPING", spring::NIPPING),
        ("HARDENING", spring::HARDENING),
        ("HERTZ_RANGE", spring::HERTZ_RANGE),
        ("LEAST_DEPTH", spring::LEAST_DEPTH),
        ("RESOLVED", spring::RESOLVED),
        ("STEPS_IN_IMPACT", spring::STEPS_IN_IMPACT),
        ("LEAST_IMPLICIT", spring::LEAST_IMPLICIT),
        ("INSET", sheet::INSET),
        ("LYING", sheet::LYING),
        ("OVERHANG", sheet::OVERHANG),
        ("OUTWARD", sheet::OUTWARD),
        ("ROUNDING", ROUNDING),
        ("FAR", FAR),
        ("GRAZE", GRAZE),
        ("ASKEW", ASKEW),
        ("PARALLEL", PARALLEL),
        ("RELEASE", RELEASE),
        ("LEAST_LOOKAHEAD", LEAST_LOOKAHEAD),
        ("MESH_INNER", Part::BOUNDLESS),
        ("UNLIMITED", UNLIMITED),
        ("BOUNDLESS", 1e38),
    ];
    let whole =
        [&sizes, highest::NAMES, sum::NAMES, launch::NAMES, kind::NAMES, since::NAMES].concat();
    let whole = whole.into_iter().map(|(name, value)| format!("const {name} = {value}u;\n"));
    let reals = reals.map(|(name, value)| format!("const {name} = {value:?}f;\n"));
    // `all_starts` is a function because a constant array would become an HLSL initialiser that
    // calls a function, which glslang refuses.
    let starts = STARTS.map(|z| format!("{z:?}f")).join(", ");
    let starts =
        format!("fn all_starts() -> array<f32, START_COUNT> {{ return array({starts}); }}\n");
    whole.chain(reals).chain([starts]).collect()
}
