//! What changes as a scene runs: the grains, and what their contacts remember.

use xxhash_rust::xxh3::Xxh3;

use super::body::{Body, Marker};
use super::form::Ball;
use super::units::Point;
use super::vector::V3;

/// All that a back end carries from one epoch to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub bodies: Vec<Body>,
    pub grains: Vec<Grain<f64>>,
    /// Only the contacts that remember something. They name grains by id.
    pub contacts: Vec<Contact<History<f64>>>,
    /// Among shapes, the loaded constraints of those contacts, in their order within each.
    pub touches: Vec<Contact<Touch<f64>>>,
    /// Of those contacts, the ones that hold a torque or owe a bounce.
    pub holds: Vec<Contact<Hold<f64>>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grain<R> {
    pub position: Point,
    pub velocity: V3<R>,
    /// Angular velocity times radius, which keeps radii out of the sweeps.
    pub spin: V3<R>,
    /// A unit quaternion from body to world axes: w, x, y, z.
    pub orientation: [R; 4],
    /// The distance to its furthest point.
    pub radius: R,
    pub inverse_mass: R,
    pub id: u32,
    /// Its place among the forms, in a scene that has them.
    pub form: u32,
    /// Whether it has come from a division, and has yet to take its turn.
    pub newborn: bool,
    pub material: u16,
    /// The sink that has taken it. It leaves when the epoch ends.
    pub sink: Option<u8>,
}

/// A pair's history. `grain` is the smaller of the two, or of equals the one with the lower id; or
/// it is a marker, numbered as a [`Partner`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contact<H> {
    pub grain: u32,
    pub partner: Partner,
    pub history: H,
}

/// What one of a pair's constraints carries from step to step. The pair's own load is their sum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Touch<R> {
    pub ball: Ball<R>,
    pub friction_force: V3<R>,
    pub load: R,
    pub approach: R,
}

/// What a contact carries for the laws beyond friction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hold<N> {
    pub torque: V3<N>,
    /// The speed of a blow in the last step that has yet to bounce. Among shapes, each touch has
    /// its own.
    pub approach: N,
}

/// The other side of a contact: a grain or a surface. A marker can be named in the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Partner(pub u32);

impl Partner {
    /// Set in a partner that is a surface.
    pub const SURFACE: u32 = 1 << 31;
    pub const MARKER: u32 = 1 << 30;
    /// A body's surface has the number of a part above this many bits.
    pub const PART_SHIFT: u32 = 16;

    pub fn marker(self) -> Option<Marker> {
        let number = self.0.checked_sub(Self::MARKER).filter(|_| self.0 < Self::SURFACE)? as usize;
        Some(Marker { body: number / Marker::PER_BODY, part: number % Marker::PER_BODY })
    }

    pub fn from_surface(index: usize) -> Self {
        Self(Self::SURFACE | index as u32)
    }

    pub fn surface(self) -> Option<usize> {
        (self.0 >= Self::SURFACE).then_some(self.0 as usize % (1 << Self::PART_SHIFT))
    }

    pub fn with_part(self, part: usize) -> Self {
        Self(self.0 | (part as u32) << Self::PART_SHIFT)
    }

    /// Of a marker, or of a body's surface.
    pub fn part(self) -> usize {
        let shift = if self.0 < Self::SURFACE { 0 } else { Self::PART_SHIFT };
        (self.0 >> shift) as usize % Marker::PER_BODY
    }

    pub fn grain(self) -> Option<usize> {
        (self.0 < Self::MARKER).then_some(self.0 as usize)
    }

    /// The same partner, where grains are numbered differently.
    pub fn renumbered(self, number: impl FnOnce(usize) -> u32) -> Self {
        self.grain().map_or(self, |grain| Self(number(grain)))
    }
}

/// What a contact carries from step to step. Forces, unlike impulses, survive a change of step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct History<N> {
    pub friction_force: V3<N>,
    /// The normal force or, under a slow warm start, its running mean.
    pub load: N,
    /// Overlap that the pair started with and has not yet been eased out of.
    pub allowance: N,
}

impl State {
    /// Puts grains and contacts in the order of their ids.
    pub fn sorted(mut self) -> Self {
        self.grains.sort_unstable_by_key(|grain| grain.id);
        self.contacts.sort_unstable_by_key(|contact| (contact.grain, contact.partner));
        self.touches.sort_by_key(|touch| (touch.grain, touch.partner));
        self.holds.sort_unstable_by_key(|hold| (hold.grain, hold.partner));
        self
    }

    /// Its contacts or its touches, naming grains by their place in `grains`.
    pub fn by_place<H: Copy>(&self, contacts: &[Contact<H>]) -> impl Iterator<Item = Contact<H>> {
        let ids = self.grains.iter().map(|grain| grain.id as usize + 1).max().unwrap_or(0);
        let mut places = vec![0; ids];
        for (place, grain) in self.grains.iter().enumerate() {
            places[grain.id as usize] = place as u32;
        }
        contacts.iter().map(move |contact| contact.renumbered(|id| places[id]))
    }

    /// The state of `grains` and of contacts that name them by place, less what sinks took.
    pub fn from_places(
        bodies: Vec<Body>,
        mut grains: Vec<Grain<f64>>,
        contacts: impl Iterator<Item = Contact<History<f64>>>,
        touches: impl Iterator<Item = Contact<Touch<f64>>>,
        holds: impl Iterator<Item = Contact<Hold<f64>>>,
    ) -> Self {
        let (contacts, touches) = (by_id(&grains, contacts), by_id(&grains, touches));
        let holds = by_id(&grains, holds);
        grains.retain(|grain| grain.sink.is_none());
        Self { bodies, grains, contacts, touches, holds }.sorted()
    }

    /// A digest of every bit that changes.
    pub fn hash(&self) -> u64 {
        let mut digest = Xxh3::new();
        let mut add = |word: u64| digest.update(&word.to_le_bytes());
        let grains = self
            .grains
            .iter()
            .map(|it| (it.id, it.position, [it.velocity, it.spin], it.orientation));
        let bodies = self
            .bodies
            .iter()
            .map(|it| (0, it.position, [it.velocity, it.angular_velocity], it.orientation));
        for (id, position, motion, orientation) in grains.chain(bodies) {
            add(id.into());
            position.iter().for_each(|&x| add(x as u64));
            motion
                .map(V3::to_array)
                .as_flattened()
                .iter()
                .chain(&orientation)
                .for_each(|x| add(x.to_bits()));
        }
        for Contact { grain, partner, history } in &self.contacts {
            add(u64::from(*grain) << 32 | u64::from(partner.0));
            let V3 { x, y, z } = history.friction_force;
            [x, y, z, history.load, history.allowance].iter().for_each(|x| add(x.to_bits()));
        }
        for Touch { ball, friction_force, load, approach } in
            self.touches.iter().map(|it| it.history)
        {
            let vectors = [ball.at, friction_force, V3::new(ball.radius, load, approach)];
            vectors.map(V3::to_array).as_flattened().iter().for_each(|x| add(x.to_bits()));
        }
        for Hold { torque: V3 { x, y, z }, approach } in self.holds.iter().map(|it| it.history) {
            [x, y, z, approach].iter().for_each(|x| add(x.to_bits()));
        }
        digest.digest()
    }
}

fn by_id<H>(grains: &[Grain<f64>], contacts: impl Iterator<Item = Contact<H>>) -> Vec<Contact<H>> {
    let stays = |end: Partner| end.grain().is_none_or(|place| grains[place].sink.is_none());
    contacts
        .filter(|contact| stays(Partner(contact.grain)) && stays(contact.partner))
        .map(|contact| contact.renumbered(|place| grains[place].id))
        .collect()
}

impl<R: Copy> Grain<R> {
    pub fn map<M>(&self, convert: impl Fn(R) -> M + Copy) -> Grain<M> {
        Grain {
            position: self.position,
            velocity: self.velocity.map(convert),
            spin: self.spin.map(convert),
            orientation: self.orientation.map(convert),
            radius: convert(self.radius),
            inverse_mass: convert(self.inverse_mass),
            id: self.id,
            form: self.form,
            newborn: self.newborn,
            material: self.material,
            sink: self.sink,
        }
    }
}

impl<H> Contact<H> {
    pub fn map<M>(self, convert: impl FnOnce(H) -> M) -> Contact<M> {
        Contact { grain: self.grain, partner: self.partner, history: convert(self.history) }
    }

    pub fn renumbered(self, number: impl Fn(usize) -> u32) -> Self {
        let grain = Partner(self.grain).renumbered(&number).0;
        Self { grain, partner: self.partner.renumbered(number), ..self }
    }
}

impl<R: Copy> History<R> {
    pub fn map<M>(self, convert: impl Fn(R) -> M + Copy) -> History<M> {
        History {
            friction_force: self.friction_force.map(convert),
            load: convert(self.load),
            allowance: convert(self.allowance),
        }
    }
}

impl<R: Copy> Touch<R> {
    pub fn map<M>(self, convert: impl Fn(R) -> M + Copy) -> Touch<M> {
        let Ball { at, radius, feature } = self.ball;
        Touch {
            ball: Ball { at: at.map(convert), radius: convert(radius), feature },
            friction_force: self.friction_force.map(convert),
            load: convert(self.load),
            approach: convert(self.approach),
        }
    }
}

impl<R: Copy> Hold<R> {
    pub fn map<M>(self, convert: impl Fn(R) -> M + Copy) -> Hold<M> {
        Hold { torque: self.torque.map(convert), approach: convert(self.approach) }
    }
}
