//! The text of each shader module.

use wgpu::naga;

use super::variant::{Variant, constants};
use crate::{Error, Result};

macro_rules! shaders {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../../shaders/", $name, ".wgsl"))),*) };
}

const SHARED: &str = shaders!(
    "common",
    "sums",
    "solids",
    "pairs",
    "physics/body",
    "physics/cone",
    "physics/contact",
    "physics/foresight",
    "physics/grid",
    "physics/mesh",
    "physics/motion",
    "physics/referee",
    "physics/rotation",
    "physics/spring",
    "physics/surface",
    "physics/wall",
    "physics/zone"
);

const SHAPES: &str = shaders!(
    "physics/growth",
    "physics/lever",
    "physics/mover",
    "physics/solid",
    "physics/ellipsoid"
);
const ROWS: [&str; 2] = [
    shaders!("spans", "rows", "physics/law", "spheres/rows"),
    shaders!("spans", "rows", "physics/law", "shaped/chains"),
];
const NO_ROWS: [&str; 2] = ["", ""];

/// A module's name, its rows, and the text that it has for any scene, for spheres and for shapes.
const MODULES: [(&str, [&str; 2], [&str; 3]); 24] = [
    ("scan", NO_ROWS, [shaders!("scan"), "", ""]),
    ("sort", NO_ROWS, [shaders!("sort"), shaders!("spheres/sort"), shaders!("shaped/sort")]),
    (
        "neighbours",
        NO_ROWS,
        [
            shaders!("neighbours"),
            shaders!("spheres/neighbours"),
            shaders!(
                "physics/meeting",
                "physics/patch",
                "physics/sheet",
                "physics/facets",
                "physics/curve",
                "physics/descent",
                "shaped/deepest",
                "shaped/neighbours"
            ),
        ],
    ),
    ("colour", NO_ROWS, [shaders!("sharing", "colour"), "", ""]),
    ("arrange", NO_ROWS, [shaders!("materials", "arrange"), "", shaders!("shaped/arrange")]),
    ("memorise", NO_ROWS, [shaders!("memorise"), "", ""]),
    ("stream", NO_ROWS, [shaders!("stream"), "", ""]),
    ("copies", NO_ROWS, [shaders!("sharing", "copies"), "", ""]),
    ("blocks", NO_ROWS, [shaders!("spans", "sharing", "blocks"), "", ""]),
    ("hubs", NO_ROWS, [shaders!("hubs"), "", ""]),
    ("schedule", NO_ROWS, [shaders!("schedule", "judge"), "", ""]),
    (
        "contacts",
        [shaders!("spans"), ROWS[1]],
        [
            shaders!("ends"),
            shaders!("spheres/ends", "spheres/contacts"),
            shaders!(
                "physics/meeting",
                "physics/patch",
                "physics/sheet",
                "physics/facets",
                "physics/curve",
                "physics/descent",
                "shaped/constrain",
                "shaped/ends",
                "shaped/contacts"
            ),
        ],
    ),
    ("warm_start", ROWS, [shaders!("sparse", "warm_start"), shaders!("spheres/warm_start"), ""]),
    ("sweep", ROWS, [shaders!("sparse", "sweep"), "", ""]),
    (
        "block_sweep",
        ROWS,
        [
            shaders!("sparse", "sweep", "block_sweep"),
            shaders!("spheres/block_sweep"),
            shaders!("shaped/block_sweep"),
        ],
    ),
    ("walls", NO_ROWS, [shaders!("walls"), shaders!("spheres/walls"), shaders!("shaped/walls")]),
    (
        "laws",
        ROWS,
        [
            shaders!("ends", "materials", "laws"),
            shaders!("spheres/ends", "spheres/laws"),
            shaders!("shaped/ends", "shaped/laws"),
        ],
    ),
    ("solve", ROWS, [shaders!("solve"), "", ""]),
    (
        "refine",
        ROWS,
        [
            "",
            "",
            shaders!(
                "physics/meeting",
                "physics/patch",
                "physics/sheet",
                "physics/facets",
                "physics/curve",
                "physics/descent",
                "shaped/constrain",
                "shaped/deepest",
                "shaped/refine"
            ),
        ],
    ),
    (
        "integrate",
        ROWS,
        [
            shaders!("outlets"),
            shaders!("spheres/integrate"),
            shaders!("shaped/integrate", "shaped/parts"),
        ],
    ),
    (
        "gauges",
        ROWS,
        [
            shaders!("outlets", "physics/gauge", "gauges"),
            shaders!("spheres/integrate"),
            shaders!("shaped/integrate"),
        ],
    ),
    (
        "bodies",
        NO_ROWS,
        [shaders!("bodies"), shaders!("spheres/bodies"), shaders!("shaped/bodies")],
    ),
    ("joints", NO_ROWS, ["", "", shaders!("physics/block", "physics/joint", "physics/island")]),
    (
        "measure",
        NO_ROWS,
        [
            shaders!("ends", "measure"),
            shaders!("spheres/ends", "spheres/measure"),
            shaders!("shaped/ends", "shaped/measure"),
        ],
    ),
];

/// The name and the own text of each module.
pub fn modules(variant: Variant) -> impl Iterator<Item = (&'static str, String)> {
    let side = usize::from(variant.kinds != 0);
    MODULES
        .into_iter()
        .map(move |(name, rows, texts)| (name, [rows[side], texts[0], texts[1 + side]].concat()))
}

/// A module's whole text, and what naga makes of it.
pub fn parse(
    name: &str,
    own: &str,
    variant: Variant,
) -> Result<(String, naga::Module, naga::valid::ModuleInfo)> {
    let shapes = if variant.kinds != 0 { SHAPES } else { "" };
    // With the constants last, a function has the same place in the text of every variant.
    let source = format!("{SHARED}{shapes}{own}{}", constants(variant));
    let invalid = |report: String| {
        Error::device(format!("the shader {name} is invalid; report this:\n{report}"))
    };
    let module = naga::front::wgsl::parse_str(&source)
        .map_err(|error| invalid(error.emit_to_string(&source)))?;
    let mut validator = naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        naga::valid::Capabilities::IMMEDIATES
            | naga::valid::Capabilities::MEMORY_DECORATION_COHERENT,
    );
    let info =
        validator.validate(&module).map_err(|error| invalid(error.emit_to_string(&source)))?;
    Ok((source, module, info))
}
