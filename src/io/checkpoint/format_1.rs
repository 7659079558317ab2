//! The fixed tables and columns of checkpoint format 1, whose files do not name them.

use super::table::Heading;

pub fn headings() -> Vec<Heading> {
    let named = |path: &str, parts: &str| {
        parts.split(' ').map(|part| format!("{path}{part}")).collect::<Vec<_>>()
    };
    let single = |names: &str| named("", names);
    let vector = |path: &str| named(path, ".x .y .z");
    let position = || named("position.", "0 1 2");
    let orientation = || named("orientation.", "0 1 2 3");
    let pair = || single("grain partner");
    let friction = || vector("history.friction_force");
    let sizes = single("radius inverse_mass form newborn material");
    let ball = [vector("history.ball.at"), named("history.ball.", "radius feature")].concat();
    let tables = [
        ("bodies", vec![position(), orientation(), vector("velocity"), vector("angular_velocity")]),
        (
            "grains",
            vec![
                single("id"),
                position(),
                vector("velocity"),
                vector("spin"),
                orientation(),
                sizes,
            ],
        ),
        ("contacts", vec![pair(), friction(), named("history.", "load allowance")]),
        ("manifold_points", vec![pair(), ball, friction(), named("history.", "load approach")]),
        ("rolling_histories", vec![pair(), vector("history.torque"), single("history.approach")]),
        ("radii", vec![single("")]),
        ("births", vec![single("")]),
    ];
    tables.map(|(name, columns)| (name.to_owned(), columns.concat())).into()
}
