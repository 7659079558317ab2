//! A running simulation is read, edited and steered.

mod grains;
mod keys;
#[cfg(feature = "cli")]
mod stored;

use coulee::{ErrorKind, GrainEdit, NewGrain, Scene, Shape, Simulation};

use crate::support::{assert_near, scene};

const RADIUS: f64 = 0.01;

fn ball(position: [f64; 3]) -> NewGrain {
    let mut grain = NewGrain::default();
    grain.position = position;
    grain.shape = Some(Shape::Sphere { radius: RADIUS });
    grain
}

/// A scene whose grains are held in memory.
fn scene_of(grains: &[NewGrain], friction: f64, rest: &str) -> Scene {
    let text = format!("[[grains]]\nmaterial = 'grain'\nfile = 'given'\n{rest}");
    scene(1.0, friction, &text).with_grains("given", grains.to_vec())
}

fn weightless(scene: Scene) -> Scene {
    scene.with("run.gravity", "[0, 0, 0]")
}

fn edit<'a>(fill_in: impl FnOnce(&mut GrainEdit<'a>)) -> GrainEdit<'a> {
    let mut edit = GrainEdit::default();
    fill_in(&mut edit);
    edit
}

#[track_caller]
fn assert_all_near<const N: usize>(got: [f64; N], want: [f64; N], within: f64) {
    got.into_iter().zip(want).for_each(|(got, want)| assert_near(got, want, within));
}

#[track_caller]
fn assert_input_error<T>(outcome: coulee::Result<T>, word: &str) {
    let error = outcome.err().unwrap_or_else(|| panic!("no error that names {word}"));
    assert_eq!(error.kind(), ErrorKind::Input);
    assert!(error.to_string().contains(word), "{error}\nlacks {word}");
}

#[track_caller]
fn advance(simulation: &mut Simulation, time: f64) {
    simulation.advance_to(time).unwrap();
    assert_eq!(simulation.take_warnings(), [""; 0]);
}
