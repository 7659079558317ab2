//! Tests of the renderer's geometry, depth order, walls and framing.

use std::f64::consts::PI;

use glam::DVec3;

use super::*;

const SIZE: [u16; 2] = [300, 300];

fn solid(figure: Figure, semi_axes: [f32; 3], position: [f64; 3]) -> Solid {
    let orientation = [1.0, 0.0, 0.0, 0.0];
    Solid { figure, semi_axes, position: position.into(), orientation, ..Solid::default() }
}

fn of(grains: Vec<Solid>) -> Snapshot {
    Snapshot { grains, ..Snapshot::default() }
}

fn stage(snapshot: &Snapshot, view: View, cut: Option<Cut>) -> Stage {
    let style = Style { view: Some(view), cut, ..Style::new(SIZE, Colouring::Group) };
    Stage::new(std::slice::from_ref(snapshot), Cast::default(), style)
}

fn colour_at(stage: &mut Stage, snapshot: &Snapshot, point: [f64; 3]) -> [u8; 3] {
    let place = stage.camera.project(point.into()) / canvas::SAMPLES as f32;
    stage.draw(snapshot).pixels[place.y as usize * usize::from(SIZE[0]) + place.x as usize]
}

#[test]
fn every_figure_covers_the_area_that_geometry_gives_it() {
    // A quarter turn about x brings its own y up, and its own z towards the eye.
    let tipped = [0.5_f32.sqrt(), 0.5_f32.sqrt(), 0.0, 0.0];
    let upright = [1.0, 0.0, 0.0, 0.0];
    for (figure, semi_axes, orientation, area) in [
        (Figure::Sphere, [2.0; 3], tipped, 4.0 * PI),
        (Figure::Ellipsoid, [3.0, 2.0, 1.0], upright, 3.0 * PI),
        (Figure::Ellipsoid, [3.0, 2.0, 1.0], tipped, 6.0 * PI),
        (Figure::Capsule, [1.0, 1.0, 3.0], upright, 8.0 + PI),
        (Figure::Capsule, [1.0, 1.0, 3.0], tipped, PI),
        (Figure::Torus, [4.0, 4.0, 1.0], upright, 12.0 + PI),
        (Figure::Torus, [4.0, 4.0, 1.0], tipped, 12.0 * PI),
        (Figure::Box, [3.0, 2.0, 1.0], upright, 12.0),
        (Figure::Box, [3.0, 2.0, 1.0], tipped, 24.0),
    ] {
        let snapshot = of(vec![Solid { orientation, ..solid(figure, semi_axes, [5.0, 6.0, 7.0]) }]);
        let mut stage = stage(&snapshot, View::FRONT, None);
        let blank = stage.draw(&of(Vec::new()));
        let drawn = stage.draw(&snapshot);
        let pixels = blank.pixels.iter().zip(&drawn.pixels).filter(|(a, b)| a != b).count();
        let covered = pixels as f64 / stage.camera.pixels_per_metre().powi(2);
        assert!((covered / area - 1.0).abs() < 0.025, "{figure:?}: {covered} for {area}");
    }
}

#[test]
fn the_nearer_grain_shows_until_it_is_cut_away() {
    let ball =
        |y, group| Solid { group: Some(group), ..solid(Figure::Sphere, [1.0; 3], [0.0, y, 0.0]) };
    let snapshot = of(vec![ball(2.0, 0), ball(-2.0, 1)]);
    let is_orange = |view, cut| {
        let [red, _, blue] = colour_at(&mut stage(&snapshot, view, cut), &snapshot, [0.0; 3]);
        red > blue
    };
    let behind = View { azimuth: 180.0, elevation: 0.0 };
    assert!(is_orange(View::FRONT, None) && !is_orange(behind, None));
    assert!(!is_orange(View::FRONT, Some(Cut::default())) && is_orange(behind, "y=1".parse().ok()));
}

#[test]
fn a_wall_tints_what_is_behind_it_and_nothing_else() {
    let bare = of(vec![solid(Figure::Sphere, [1.0; 3], [0.0; 3])]);
    let walled = |y| {
        let corners = [[-9.0, y, -9.0], [9.0, y, -9.0], [0.0, y, 9.0]].map(DVec3::from);
        Snapshot { facets: vec![Facet { corners, wall: Some(0), is_plane: false }], ..bare.clone() }
    };
    let mut stage = stage(&bare, View::FRONT, None);
    let [plain, behind, before] =
        [&bare, &walled(2.0), &walled(-2.0)].map(|it| colour_at(&mut stage, it, [0.0; 3]));
    assert_eq!(plain, behind);
    assert!(before[0] < plain[0] && f64::from(before[0]) > 0.8 * f64::from(plain[0]));
}

#[test]
fn a_stray_grain_does_not_shrink_the_bed() {
    let place = |at: u32| [at % 10, at / 10 % 10, at / 100].map(f64::from);
    let mut grains: Vec<_> =
        (0..1000).map(|at| solid(Figure::Sphere, [0.5; 3], place(at))).collect();
    let scale =
        |grains: &[Solid]| stage(&of(grains.into()), View::FRONT, None).camera.pixels_per_metre();
    let alone = scale(&grains);
    grains.push(solid(Figure::Sphere, [0.5; 3], [0.0, 0.0, -1e4]));
    assert!(alone > 20.0 && scale(&grains) == alone);
}

fn square(y: f64) -> [Facet; 2] {
    let [a, b, c, d] =
        [[0.0, y, -9.0], [9.0, y, 0.0], [0.0, y, 9.0], [0.0, y, 0.0]].map(DVec3::from);
    [[a, b, d], [d, b, c]].map(|corners| Facet { corners, wall: Some(0), is_plane: false })
}

#[test]
fn many_skins_of_a_wall_make_no_smudge() {
    let bare = of(vec![solid(Figure::Sphere, [1.0; 3], [0.0; 3])]);
    let facets = (0..200).flat_map(|skin| square(-2.0 - 0.001 * f64::from(skin))).collect();
    let walled = Snapshot { facets, ..bare.clone() };
    let mut stage = stage(&bare, View::FRONT, None);
    for x in [0.0, 0.5] {
        assert!(colour_at(&mut stage, &walled, [x, 0.0, 0.5]).iter().all(|&part| part > 100));
    }
}

#[test]
fn the_outline_of_a_moving_wall_shows_through_the_grains() {
    let bare = of(vec![solid(Figure::Sphere, [1.0; 3], [0.0; 3])]);
    let walled = Snapshot { facets: square(2.0).into(), ..bare.clone() };
    let mut stage = stage(&bare, View::FRONT, None);
    let still = colour_at(&mut stage, &walled, [0.0, 0.0, 0.5]);
    assert_eq!(still, colour_at(&mut stage, &bare, [0.0, 0.0, 0.5]));
    stage.cast.moves = vec![true];
    assert!(colour_at(&mut stage, &walled, [0.0, 0.0, 0.5])[2] + 30 < still[2]);
}
