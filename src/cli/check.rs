//! `coulee check` validates a scene, describes it, and can draw its start.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::arguments::{SceneArguments, output_paths};
use super::progress::Progress;
use super::render::StyleArguments;
use super::terminal::{Exit, print};
use crate::Result;
use crate::insertion::feed::{Rate, Source};
use crate::io::results::Snapshot;
use crate::model::Press;
use crate::model::{BodyProperties, FrictionLaw, Kind, Mesh, State};
use crate::report::{Cast, Colouring, Stage, Style, marks, short, write_png};
use crate::scene::{Checked, GrainFile, Setup};
use crate::simulation::{Grain, Placement};

pub const EXAMPLES: &str = "\
Examples:
  coulee check silo.toml --set grains.0.count=1000000
  coulee check silo.toml --picture start.png --view front";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    /// Draw the scene as it starts, with its sources, sinks, gauges and motions, into a PNG file
    #[arg(long, value_name = "FILE", value_parser = output_paths())]
    picture: Option<PathBuf>,
    #[command(flatten)]
    style: StyleArguments,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let scene = arguments.scene.open()?;
    let options = arguments.scene.machine.options();
    let (placement, setup) = Placement::find(&options, Checked::new(&scene)?, |it| it.build())?;
    let log = Progress::new(setup.settings.duration, true);
    setup.warnings.iter().for_each(|warning| log.warn(warning));
    print(&format!("{} is sound\n", scene.name()))?;
    let state = setup.bed.whole()?;
    for (heading, text) in describe(&setup, &state, &placement) {
        print(&format!("  {heading:9}{text}\n"))?;
    }
    if let Some(path) = &arguments.picture {
        draw(&setup, state.into_owned(), arguments.style.style(Colouring::Group)?, path)?;
        print(&format!("wrote {}\n", path.display()))?;
    }
    Ok(Exit::Done)
}

fn draw(
    Setup { model, feeder, .. }: &Setup,
    state: State,
    style: Style,
    path: &Path,
) -> Result<()> {
    let grains: Vec<_> = state.grains.iter().map(|it| Grain::new(it, None, model)).collect();
    let start = [Snapshot::of_state(0.0, &grains, state, model)];
    let cast = Cast { marks: marks(model, &feeder.sources, &start[0]), ..Cast::of_model(model) };
    write_png(path, &Stage::new(&start, cast, style).draw(&start[0]))
}

fn describe(
    Setup { model, settings, files, feeder, .. }: &Setup,
    state: &State,
    placement: &Placement,
) -> Vec<(&'static str, String)> {
    let units = model.units;
    let count = state.grains.len();
    let range = |value: &dyn Fn(usize) -> f64| {
        let (low, high) = (0..count)
            .map(value)
            .fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        let [low, high] = [low, high].map(short);
        if low == high { low } else { format!("{low} to {high}") }
    };
    let diameters = range(&|grain| 2.0 * state.grains[grain].radius * units.metres);
    let mut kinds = BTreeMap::new();
    for grain in &state.grains {
        let kind = model.shapes.as_ref().map_or(Kind::Sphere, |shapes| shapes.form_of(grain).kind);
        *kinds.entry(kind).or_insert(0) += 1;
    }
    let plurals = ["boxes", "ellipsoids", "spheres", "capsules", "tori", "clumps"];
    let kinds: String = kinds
        .iter()
        .map(|(&kind, count)| format!("{}: {count}, ", plurals[kind as usize]))
        .collect();
    let motion = if model.is_overdamped() { "overdamped" } else { "inertial" };
    let rounds = match model.shapes {
        Some(_) if model.refines() => {
            format!(", by ReLCP in at most {} rounds", model.solver.rounds)
        }
        Some(_) => ", on single points".into(),
        None => String::new(),
    };
    let [x, y, z] = [0, 1, 2]
        .map(|axis| range(&|grain| units.point_in_metres(state.grains[grain].position)[axis]));
    let mass: f64 =
        state.grains.iter().map(|grain| units.kilograms * model.mass_of(grain.inverse_mass)).sum();
    let listed = |names: Vec<&str>| if names.is_empty() { "none".into() } else { names.join(", ") };
    let step =
        settings.time_step.map_or("adaptive steps".into(), |step| format!("steps of {step} s"));
    let frames = settings
        .frame_every
        .map_or("a few frames for the report".into(), |every| format!("a frame every {every} s"));
    let megabytes = placement.bytes_for(settings.most_grains).div_ceil(1_000_000);
    let weighed = |body: &BodyProperties| {
        format!("{} ({} kg)", body.name, short(units.kilograms / body.inverse_mass))
    };
    let own_bodies = &model.bodies[..model.own_bodies()];
    let mut bodies: Vec<String> = own_bodies.iter().map(weighed).collect();
    if bodies.len() > 1 {
        let kilograms = own_bodies.iter().map(|body| units.kilograms / body.inverse_mass).sum();
        bodies.push(format!("{} kg in all", short(kilograms)));
    }
    let law = if model.solver.law == FrictionLaw::Coulomb { "Coulomb" } else { "relaxed" };
    let stop = match (model.solver.tolerance, settings.iterations) {
        (Some(tolerance), Some(most)) => {
            format!("to a residual of {tolerance:e} in at most {most} iterations")
        }
        (_, Some(count)) => format!("{count} iterations"),
        (_, None) => "adaptive iterations".into(),
    };
    let grains = [
        ("grains", format!("{kinds}{diameters} m across, {} kg in all", short(mass))),
        ("start", format!("x {x}, y {y}, z {z} m")),
    ];
    let rest = [
        ("bodies", listed(bodies.iter().map(String::as_str).collect())),
        ("walls", listed(model.wall_names.iter().map(String::as_str).collect())),
        ("sinks", listed(model.sinks.iter().map(|sink| sink.name.as_str()).collect())),
        (
            "run",
            format!(
                "{} s of {motion} motion in {step}, to an overlap of {} diameters",
                settings.duration, settings.overlap
            ),
        ),
        ("solver", format!("{} with {law} friction, {stop}{rounds}", model.solver.method.name())),
        ("output", format!("a sample every {} s, {frames}", short(settings.sample_every))),
        ("device", format!("{} ({})", placement.kind, placement.device)),
        ("memory", format!("about {megabytes} MB for the grains and gauges")),
    ];
    let mesh = |mesh: &Mesh| {
        let [x, y, z] = mesh.size.to_array().map(|side| short(side * units.metres));
        let [dx, dy, dz] =
            mesh.size.to_array().map(|side| short(0.5 * side / model.largest_radius));
        let file = &mesh.file;
        let count = mesh.triangles.len();
        (
            "mesh",
            format!(
                "{file}: {count} triangles, {x} by {y} by {z} m, or {dx} by {dy} by {dz} grain diameters"
            ),
        )
    };
    let source = |source: &Source| {
        let rate = match (source.rate, source.recycles) {
            (_, Some(sink)) => format!("what `{}` takes", model.sinks[sink].name),
            (Rate::Count(rate), _) => {
                format!("{} grains/s, or {} kg/s", short(rate), short(rate * source.mean_mass))
            }
            (Rate::Mass(rate), _) => {
                format!("{} kg/s, or {} grains/s", short(rate), short(rate / source.mean_mass))
            }
            (Rate::Any, _) => String::new(),
        };
        ("source", format!("{}: {rate}, in a batch every {} s", source.name, short(source.every)))
    };
    let joints = (model.own_joints() > 0).then(|| {
        let motors = model.joints.iter().filter(|joint| joint.is_driven).count();
        let islands = &model.islands.all;
        let loops = islands.iter().filter(|island| island.is_redundant).count();
        (
            "joints",
            format!(
                "{}, with motors: {motors}; mechanisms: {}, with closed loops: {loops}",
                model.own_joints(),
                islands.len() - model.presses.len()
            ),
        )
    });
    let file = |GrainFile { name, grains, sizes, units }: &GrainFile| {
        let [least, most] = sizes.map(|metres| short(1e3 * metres));
        let sizes = if least == most { least } else { format!("{least} to {most}") };
        let units = units.map(|style| format!(", read as {style}")).unwrap_or_default();
        ("file", format!("{name}: {grains} grains, {sizes} mm across{units}"))
    };
    let press = |press: &Press| {
        let forces = press.forces(model, 0.0, &vec![0.0; model.joints.len()]);
        let newtons =
            forces.iter().map(|it| short(it * model.units.kilograms * model.units.metres));
        let name = &model.bodies[press.body].name;
        (
            "press",
            format!("{name}: {} N, as the walls start", newtons.collect::<Vec<_>>().join(", ")),
        )
    };
    let plant = files
        .iter()
        .map(file)
        .chain(model.meshes.iter().map(mesh))
        .chain(feeder.sources.iter().map(source))
        .chain(model.presses.iter().map(press))
        .chain(joints);
    grains.into_iter().filter(|_| count > 0).chain(plant).chain(rest).collect()
}
