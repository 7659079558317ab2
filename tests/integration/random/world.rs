//! A random scene as plain data, and as the files that describe it.

use std::f64::consts::TAU;

use coulee::Scene;
use glam::{DQuat, DVec3};
use tempfile::TempDir;

use crate::support::{DENSITY, tiles, write_obj};

#[derive(Clone, Debug)]
pub struct Solid {
    pub shape: String,
    /// The mass is `None` for a grain. It is zero for a body that takes its mass from its density.
    pub mass: Option<f64>,
    pub position: DVec3,
    pub turn: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub is_hinged: bool,
}

/// Every vessel but the drum is a cube about the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Vessel {
    #[default]
    None,
    Planes,
    Blocks,
    Mesh,
    /// A cylinder about z, closed by two discs.
    Drum,
}

/// The whole vessel moves, so that nothing is nipped. It slides along x, turns about z, or shakes
/// along z.
#[derive(Clone, Copy, Debug)]
pub enum Motion {
    Slide(f64),
    Turn(f64),
    /// The amplitude and the frequency.
    Shake(f64, f64),
}

#[derive(Clone, Debug, Default)]
pub struct World {
    /// No solid reaches further than `size` from its centre, or starts much faster than `speed`.
    pub size: f64,
    pub speed: f64,
    pub duration: f64,
    pub gravity: DVec3,
    /// The inward acceleration that a field gives a typical solid at the vessel's wall.
    pub pull: f64,
    pub laws: String,
    pub vessel: Vessel,
    pub half_width: f64,
    pub motion: Option<Motion>,
    /// A cone that stands on the floor.
    pub has_spike: bool,
    /// The speed of a plane that comes down from the vessel's roof.
    pub ram: Option<f64>,
    pub solids: Vec<Solid>,
    /// The number of small spheres that are packed in below the solids.
    pub bed: u32,
    /// The ranks that share the scene, if there are several.
    pub ranks: usize,
}

impl World {
    /// The strength of the inward field, in newtons per metre from the origin.
    pub fn field_strength(&self) -> f64 {
        DENSITY * self.size.powi(3) * self.pull / self.half_width
    }

    /// How far a point lies inside the vessel at `time`.
    pub fn depth_of(&self, point: DVec3, time: f64) -> f64 {
        let own = match self.motion {
            None => point,
            Some(Motion::Slide(speed)) => point - DVec3::X * speed * time,
            Some(Motion::Turn(rate)) => DQuat::from_rotation_z(-rate * time) * point,
            Some(Motion::Shake(amplitude, frequency)) => {
                point - DVec3::Z * amplitude * (TAU * frequency * time).sin()
            }
        };
        match self.vessel {
            Vessel::None => f64::MAX,
            Vessel::Drum => self.half_width - own.truncate().length().max(own.z.abs()),
            _ => self.half_width - own.abs().max_element(),
        }
    }

    fn wall_shapes(&self) -> Vec<String> {
        let half = self.half_width;
        let thick = self.half_width + self.size;
        let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let block = |out: DVec3| {
            let [near, far] =
                [out * half - (1.0 - out.abs()) * thick, out * thick + (1.0 - out.abs()) * thick];
            format!("type = 'box', min = {}, max = {}", near.min(far), near.max(far))
        };
        let disc = |z: f64| {
            format!("type = 'disc', center = [0, 0, {z}], normal = [0, 0, 1], radius = {thick}")
        };
        let mut shapes: Vec<_> = match self.vessel {
            Vessel::None => Vec::new(),
            Vessel::Planes => sides
                .map(|out| format!("type = 'plane', point = {}, normal = {}", out * half, -out))
                .collect(),
            Vessel::Blocks => sides.map(block).collect(),
            Vessel::Mesh => vec!["type = 'mesh', file = 'mesh.obj'".into()],
            Vessel::Drum => vec![
                format!(
                    "type = 'cylinder', from = [0, 0, {}], to = [0, 0, {thick}], radius = {half}",
                    -thick
                ),
                disc(-half),
                disc(half),
            ],
        };
        if self.has_spike {
            let top = -1.5 * self.size;
            let radius = 1.5 * self.size;
            shapes.push(format!(
                "type = 'cone', from = [0, 0, {}], to = [0, 0, {top}], radii = [{radius}, {}]",
                -half,
                0.1 * self.size
            ));
        }
        shapes
    }

    fn triangles(&self) -> Vec<[[f64; 3]; 3]> {
        let half = self.half_width;
        let face = |(axis, level): (usize, f64)| {
            let [u, v] = [1, 2].map(|by| DVec3::AXES[(axis + by) % 3]);
            let corner = DVec3::AXES[axis] * level - (u + v) * half;
            tiles(corner.to_array(), [u, v].map(|way| (way * 2.0 * half).to_array()), [4, 3])
        };
        (0..3).flat_map(|axis| [(axis, -half), (axis, half)]).flat_map(face).collect()
    }

    pub fn text(&self) -> String {
        let duration = self.duration;
        let gravity = self.gravity;
        let laws = &self.laws;
        let mut text = format!(
            "[run]\nduration = {duration}\ngravity = {gravity}\n[materials.stuff]\ndensity = {DENSITY}\n{laws}"
        );
        let motion = match self.motion {
            None => String::new(),
            Some(Motion::Slide(speed)) => {
                format!("{{ type = 'translate', velocity = [{speed}, 0, 0] }}")
            }
            Some(Motion::Turn(rate)) => format!(
                "{{ type = 'rotate', point = [0, 0, 0], axis = [0, 0, 1], speed = {rate} }}"
            ),
            Some(Motion::Shake(amplitude, frequency)) => {
                format!(
                    "{{ type = 'vibrate', amplitude = [0, 0, {amplitude}], frequency = {frequency} }}"
                )
            }
        };
        for shape in self.wall_shapes() {
            text += &format!(
                "[[walls]]\nmaterial = 'stuff'\nshape = {{ {shape} }}\nmotions = [{motion}]\n"
            );
        }
        if let Some(speed) = self.ram {
            text += &format!(
                "[[walls]]\nname = 'ram'\nmaterial = 'stuff'\nshape = {{ type = 'plane', point = [0, 0, {}], normal = [0, 0, -1] }}\n\
                 motions = [{{ type = 'translate', velocity = [0, 0, {}] }}]\n",
                self.half_width, -speed
            );
        }
        if self.pull > 0.0 {
            text +=
                &format!("[[fields]]\ntype = 'radial'\nstrength = {}\n", -self.field_strength());
        }
        for (number, solid) in self.solids.iter().enumerate() {
            text += &solid.text(number, self.size);
        }
        if self.bed > 0 {
            let [low, high] =
                [DVec3::new(-3.8, -3.8, -5.5), DVec3::new(3.8, 3.8, -1.2)].map(|it| it * self.size);
            text += &format!(
                "[[grains]]\nmaterial = 'stuff'\ncount = {}\nspread = 0.1\nshape = {{ type = 'sphere', radius = {} }}\n\
                 region = {{ type = 'box', min = {low}, max = {high} }}\n",
                self.bed,
                0.3 * self.size
            );
        }
        text
    }

    pub fn scene(&self) -> (TempDir, Scene) {
        let folder = TempDir::new().unwrap();
        write_obj(folder.path(), &self.triangles());
        for (number, solid) in self.solids.iter().enumerate() {
            let cells =
                [solid.position, solid.velocity, solid.spin].map(|it| it.to_array()).concat();
            let row: Vec<_> =
                cells.iter().chain(&solid.turn.to_array()).map(f64::to_string).collect();
            let table = format!("x,y,z,vx,vy,vz,wx,wy,wz,qx,qy,qz,qw\n{}\n", row.join(","));
            std::fs::write(folder.path().join(format!("{number}.csv")), table).unwrap();
        }
        std::fs::write(folder.path().join("scene.toml"), self.text()).unwrap();
        let scene = Scene::open(folder.path().join("scene.toml")).unwrap();
        (folder, scene)
    }
}

impl Solid {
    /// A box, which no grain can be, becomes a ball of half the `size`.
    pub fn make_grain(&mut self, size: f64) {
        self.mass = None;
        if self.shape.contains("'box'") {
            self.shape = format!("type = 'sphere', radius = {}", 0.5 * size);
        }
    }

    /// Each grain is a group of its own, which reports its mass.
    fn text(&self, number: usize, size: f64) -> String {
        let Self { shape, position, velocity, spin, .. } = self;
        let Some(mass) = self.mass else {
            return format!(
                "[[grains]]\nmaterial = 'stuff'\ngroup = 's{number}'\nfile = '{number}.csv'\nshape = {{ {shape} }}\n"
            );
        };
        let [x, y, z, w] = self.turn.to_array();
        let mut text = format!(
            "[[bodies]]\nname = 's{number}'\nmaterial = 'stuff'\nshape = {{ {shape} }}\nposition = {position}\norientation = [{w}, {x}, {y}, {z}]\n"
        );
        if mass > 0.0 {
            text += &format!("mass = {mass}\n");
        }
        if self.is_hinged {
            let point = *position + DVec3::new(0.5, 0.0, 1.0) * size;
            text + &format!(
                "[[joints]]\ntype = 'revolute'\nbodies = ['s{number}', 'world']\npoint = {point}\naxis = [0, 1, 0]\n"
            )
        } else {
            text + &format!("velocity = {velocity}\nangular_velocity = {spin}\n")
        }
    }
}
