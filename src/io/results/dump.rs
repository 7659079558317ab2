//! Writes grains as a LAMMPS text dump, in columns that OVITO recognises without help.

use std::io::{Result, Write};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::mixture::Tag;
use crate::model::Shape;
use crate::scene::settings::Domain;
use crate::simulation::Grain;

const SPHERES: &str = "id type x y z radius vx vy vz omegax omegay omegaz";
/// The extra columns of non-spherical grains. OVITO draws from the first seven, and a scene needs
/// the rest to read the shapes back.
const SHAPES: &str =
    " shapex shapey shapez quatw quati quatj quatk length major_radius minor_radius scale";

/// A row of a dump.
#[derive(Clone, Deserialize, Serialize)]
pub struct Atom {
    id: u64,
    kind: u8,
    /// Those of `SPHERES` after the type, and those of `SHAPES`.
    values: ([f64; 10], [f64; 11]),
    tag: Option<Tag>,
}

/// What the head of a dump says of all its atoms.
#[derive(Default)]
pub struct Head {
    count: usize,
    /// The bounding box of the grains.
    corners: Option<[DVec3; 2]>,
    has_shapes: bool,
    has_tags: bool,
}

impl Head {
    /// Takes in some grains, and returns their rows.
    pub fn add(&mut self, grains: &[Grain], tags: Option<&[Tag]>) -> Vec<Atom> {
        self.count += grains.len();
        self.has_tags |= tags.is_some();
        let atom = |(place, grain): (usize, &Grain)| {
            let [from, to] =
                [-grain.radius, grain.radius].map(|by| DVec3::from(grain.position) + by);
            let [low, high] = self.corners.unwrap_or([from, to]);
            self.corners = Some([low.min(from), high.max(to)]);
            self.has_shapes |= !matches!(grain.shape, Shape::Sphere { .. });
            let Outline { kind, radius, semi_axes, sizes } = Outline::of(grain);
            let widths = semi_axes.map(|half| 2.0 * half);
            let values = (
                joined(&[&grain.position, &[radius], &grain.velocity, &grain.angular_velocity]),
                joined(&[&widths, &grain.orientation, &sizes]),
            );
            Atom { id: grain.id, kind, values, tag: tags.map(|tags| tags[place]) }
        };
        grains.iter().enumerate().map(atom).collect()
    }

    /// Without `bounds`, the box is that of the grains or, since it needs a volume, a unit cube.
    pub fn write(
        &self,
        file: &mut impl Write,
        number: usize,
        time: f64,
        bounds: Option<Domain>,
    ) -> Result<()> {
        writeln!(file, "ITEM: TIME\n{time:?}\nITEM: TIMESTEP\n{number}")?;
        writeln!(file, "ITEM: NUMBER OF ATOMS\n{}", self.count)?;
        let [x, y, z] = bounds.map_or(["ss"; 3], |Domain { periodic, .. }| {
            periodic.map(|is_periodic| if is_periodic { "pp" } else { "ff" })
        });
        writeln!(file, "ITEM: BOX BOUNDS {x} {y} {z}")?;
        let round = self.corners.unwrap_or([DVec3::ZERO, DVec3::ONE]).map(Into::into);
        let [low, high] = bounds.map_or(round, |bounds| bounds.corners(round));
        for (low, high) in low.iter().zip(high) {
            writeln!(file, "{low:?} {high:?}")?;
        }
        let shapes = if self.has_shapes { SHAPES } else { "" };
        let mixture = if self.has_tags { " material group" } else { "" };
        writeln!(file, "ITEM: ATOMS {SPHERES}{shapes}{mixture}")
    }

    pub fn write_atoms(&self, file: &mut impl Write, atoms: &[Atom]) -> Result<()> {
        for Atom { id, kind, values, tag } in atoms {
            write!(file, "{id} {kind}")?;
            for value in values.0.iter().chain(values.1.iter().filter(|_| self.has_shapes)) {
                write!(file, " {value:?}")?;
            }
            if let Some([material, group]) = tag {
                write!(file, " {material} {group}")?;
            }
            writeln!(file)?;
        }
        Ok(())
    }
}

fn joined<const N: usize>(groups: &[&[f64]]) -> [f64; N] {
    let mut values = groups.iter().copied().flatten();
    std::array::from_fn(|_| values.next().copied().unwrap_or_default())
}

/// A grain's shape, as the dump's columns describe it.
struct Outline {
    /// Each shape has its own atom type, because OVITO chooses what to draw by type.
    kind: u8,
    radius: f64,
    /// OVITO's aspherical shape, which is half of LAMMPS's `shapex`, `shapey` and `shapez`.
    semi_axes: [f64; 3],
    /// The length, major radius, minor radius and scale. Those that the shape lacks are zero.
    sizes: [f64; 4],
}

impl Outline {
    fn of(grain: &Grain) -> Self {
        let outer = grain.radius;
        let (kind, radius, semi_axes, sizes) = match grain.shape {
            Shape::Sphere { radius } => (1, radius, [radius; 3], [0.0; 4]),
            Shape::Ellipsoid { radii } => (2, outer, radii, [0.0; 4]),
            // OVITO takes a spherocylinder's radius from x, and its length from z.
            Shape::Capsule { radius, length } => {
                (3, radius, [radius, radius, length], [length, 0.0, 0.0, 0.0])
            }
            Shape::Torus { major_radius, minor_radius } => {
                (4, outer, [outer, outer, minor_radius], [0.0, major_radius, minor_radius, 0.0])
            }
            Shape::Clump { scale } => (5, outer, [outer; 3], [0.0, 0.0, 0.0, scale]),
        };
        Self { kind, radius, semi_axes, sizes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BackendKind, Options, Scene, Simulation};

    const CLUMP: &str = "shape = { type = 'clump', spheres = [[0, 0, 0, 1], [1, 0, 0, 1]] }";

    fn grains_in(file: &[u8], shape: &str) -> Vec<Grain> {
        let table = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&table, file).unwrap();
        let scene = Scene::from_toml(&format!(
            "run.duration = 1\nmaterials.m = {{ density = 1, friction = 0 }}\n\
             [[grains]]\nmaterial = 'm'\nfile = '{}'\n{shape}",
            table.path().display()
        ));
        let options = Options::default().backend(BackendKind::Reference);
        Simulation::new(&scene, &options).unwrap().grains().unwrap()
    }

    fn dump(grains: &[Grain], bounds: Option<Domain>) -> String {
        let mut file = Vec::new();
        let mut head = Head::default();
        let atoms = head.add(grains, None);
        head.write(&mut file, 7, 0.25, bounds).and(head.write_atoms(&mut file, &atoms)).unwrap();
        String::from_utf8(file).unwrap()
    }

    #[test]
    fn spheres_are_written_in_their_box_and_read_back() {
        let grains = grains_in(b"x,y,z,radius,vy,wz\n1,2,3,0.5,4,8\n-1,0,0,0.25,0,0", "");
        assert_eq!(grains_in(dump(&grains, None).as_bytes(), ""), grains);
        // A simulation rounds its input, so the exact values are put back.
        let first = Grain {
            position: [1.0, 2.0, 3.0],
            velocity: [0.0, 4.0, 0.0],
            angular_velocity: [0.0, 0.0, 8.0],
            ..grains[0]
        };
        assert_eq!(
            dump(&[first, Grain { position: [-1.0, 0.0, 0.0], ..grains[1] }], None),
            "ITEM: TIME\n0.25\nITEM: TIMESTEP\n7\nITEM: NUMBER OF ATOMS\n2\n\
             ITEM: BOX BOUNDS ss ss ss\n-1.25 1.5\n-0.25 2.5\n-0.25 3.5\n\
             ITEM: ATOMS id type x y z radius vx vy vz omegax omegay omegaz\n\
             0 1 1.0 2.0 3.0 0.5 0.0 4.0 0.0 0.0 0.0 8.0\n\
             1 1 -1.0 0.0 0.0 0.25 0.0 0.0 0.0 0.0 0.0 0.0\n"
        );
        let domain = Some(Domain::new([[0.0; 3], [1.0, 2.0, 3.0]], [true, false, true]));
        assert!(dump(&[], domain).contains("BOUNDS pp ff pp\n0.0 1.0\n0.0 2.0\n0.0 3.0\n"));
        let slab =
            Some(Domain::new([[-f64::INFINITY, 0.0, 0.0], [f64::INFINITY, 9.0, 9.0]], [false; 3]));
        assert!(dump(&[first], slab).contains("BOUNDS ff ff ff\n0.5 1.5\n0.0 9.0\n0.0 9.0\n"));
        assert!(dump(&[], None).contains("ATOMS\n0\nITEM: BOX BOUNDS ss ss ss\n0.0 1.0\n"));
    }

    #[test]
    fn every_shape_is_read_back() {
        let table = "x,y,z,qw,qx,qy,qz,radius,length,rx,ry,rz,major_radius,minor_radius,scale\n\
                     0,0,0,1,0,0,0,1\n9,0,0,1,2,3,4,1,2\n0,9,0,4,3,2,1,,,1,2,3\n\
                     0,0,9,1,0,2,0,,,,,,3,1\n9,9,9,1,3,0,2,,,,,,,,2";
        let grains = grains_in(table.as_bytes(), CLUMP);
        let again = grains_in(dump(&grains, None).as_bytes(), CLUMP);
        assert_eq!(again.len(), 5);
        for (grain, again) in grains.iter().zip(again) {
            assert_eq!((grain.shape, grain.position), (again.shape, again.position));
            assert!(
                glam::DVec4::from(grain.orientation).distance(again.orientation.into()) < 1e-14
            );
        }
    }
}
