//! Each function of `shaders/physics/` has a twin of its name in the same file of `src/physics/`.
//!
//! WGSL has no methods, so the twin of `Bounce::limit` may put one word of its type or its file in
//! front (`bounce_limit`), and a getter may add `_of` (`inertia_frame_of`).

use std::collections::BTreeSet;

use heck::ToSnakeCase;
use syn::visit::{self, Visit};

use super::modules;

/// Shader functions without a twin, by file. They stand for what Rust writes inline (a closure, a
/// `match` on an enum, a field, a call of `std` or `glam`), or read and write the device's buffers.
const SHADER_ONLY: &[(&str, &str)] = &[
    ("collision/boxes", "face_corner add_corner"),
    ("collision/curve", "curve_sample_at"),
    ("collision/descent", "newton_stride"),
    ("collision/ellipsoid", "shadow"),
    ("collision/facets", "offer_within ball_facets contact_on"),
    ("collision/lookahead", "look"),
    ("collision/mesh", "hides_node corner_of hides_triangle"),
    ("collision/query", "query_solid query_wall is_ellipsoid_pair semi_axes"),
    ("collision/search", "capsule_places"),
    ("collision/sheet", "ends_in offer_point nearest_round"),
    ("collision/solid", "is grain_from form_of is_carried_mesh"),
    ("collision/surface", "block_normal_derivative"),
    ("collision/wall", "anchor_of is_mesh plain_distance is_wall_near"),
    ("collision/zone", "from_anchor period_in_units repeats"),
    ("contact/jacobian", "wall_inertia_frame"),
    ("contact/laws", "relative_spin"),
    ("contact/spheres", "with_response"),
    ("contact/spring", "hertz_stiffness"),
    ("dynamics/body", "position_of angular_part posed"),
    ("dynamics/collider", "body_as_grain"),
    ("dynamics/growth", "daughter"),
    ("dynamics/motion", "predicted_sphere"),
    ("gauge", "add_reading add_readings"),
    ("joints/block", "outer_product diagonal diagonal_block eliminated quarter_root"),
    ("joints/island", "body_motion_at jacobian_at push_end"),
    ("joints/joint", "joint_body_at angle_of coordinate store_jacobian"),
    ("number", "highest_of sign_of is_finite"),
];

/// The names that the twins of one file's functions may have.
struct TwinNames {
    qualifiers: Vec<String>,
    names: BTreeSet<String>,
}

impl TwinNames {
    fn of(file: &str, text: &str) -> BTreeSet<String> {
        let mut twins = Self { qualifiers: vec![file.into()], names: BTreeSet::new() };
        twins.visit_file(&syn::parse_file(text).unwrap());
        twins.names
    }
}

impl Visit<'_> for TwinNames {
    fn visit_item_mod(&mut self, _tests: &syn::ItemMod) {}

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if let syn::Type::Path(owner) = &*item.self_ty {
            let owner = owner.path.segments.last().unwrap().ident.to_string().to_snake_case();
            self.qualifiers.extend(owner.split('_').map(String::from));
        }
        visit::visit_item_impl(self, item);
        self.qualifiers.truncate(1);
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        let name = &signature.ident;
        self.names.extend([name.to_string(), format!("{name}_of")]);
        self.names.extend(self.qualifiers.iter().map(|word| format!("{word}_{name}")));
    }
}

fn shader_functions(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.strip_prefix("fn ")?.split('(').next())
}

#[test]
fn each_function_of_the_shaders_physics_has_a_twin_of_its_name() {
    let rust = modules("src/physics", "rs");
    let model = modules("src/model", "rs");
    let mut without = BTreeSet::new();
    for (module, text) in modules("shaders/physics", "wesl") {
        let file = module.last().unwrap();
        let mut names = TwinNames::of(file, &rust[&module]);
        // Plain data keeps its simplest methods beside it, in `model/`.
        names.extend(model.get(&vec![file.clone()]).iter().flat_map(|it| TwinNames::of(file, it)));
        let lonely = shader_functions(&text).filter(|&name| !names.contains(name));
        without.extend(lonely.map(|name| (module.join("/"), name.to_owned())));
    }
    let listed = SHADER_ONLY.iter().flat_map(|(file, names)| {
        names.split(' ').map(|name| (file.to_string(), name.to_string()))
    });
    let listed: BTreeSet<_> = listed.collect();
    let wrong: Vec<_> = without.symmetric_difference(&listed).collect();
    assert!(wrong.is_empty(), "these lack a twin, or are listed though they have one: {wrong:?}");
}
