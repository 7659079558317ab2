//! Moves plain spheres by their solved motions, a block at a time.

use crate::backend::cpu::data::records::{Fields, load_vector, store_vector};
use crate::backend::cpu::kinds::Kinds;
use crate::backend::cpu::lanes::{BLOCK, Lanes, Record};
use crate::model::{Columns, Grain, QUANTA_PER_UNIT, Shapes, V3, Zone};
use crate::physics::dynamics::motion::{Motion, SweptSphere, moved};
use crate::physics::dynamics::push::Push;
use crate::physics::dynamics::rotation::{WIDE_TURN, turned, turned_a_little};
use crate::physics::{Number, Real};

/// What the spheres of one slab need for a step.
pub struct Advance<'a, R> {
    pub kinds: &'a Kinds,
    pub shapes: &'a Shapes<R>,
    pub sinks: &'a [(Zone, u8)],
    pub motions: &'a [Record<R>],
    pub columns: &'a Columns<R>,
    /// The place of the first grain in the columns.
    pub first: usize,
    /// The slot and the swept sphere of each grain.
    pub slots: &'a [u32],
    pub swept_spheres: &'a [SweptSphere<R>],
    pub spin_scale: f64,
    pub gravity: V3<f64>,
    pub seconds: f64,
    pub margin: f64,
}

/// The worst that any of the spheres did, in radii.
#[derive(Default)]
pub struct Advanced {
    pub margin_needed: f64,
    pub overrun: f64,
    /// Whether a like step could take a sphere out of its swept sphere.
    pub is_exhausted: bool,
    /// The lowest id of a sphere whose motion is not finite.
    pub non_finite: Option<u32>,
}

/// Up to a block of spheres, field by field. Spare lanes repeat the last sphere.
#[derive(Default)]
struct Spheres<R> {
    slots: [u32; BLOCK],
    /// The velocity without any impulse.
    free: [[R; BLOCK]; 3],
    /// The quanta from the centre of the swept sphere, as words.
    from_centre: [[R; BLOCK]; 3],
    radius: [R; BLOCK],
    swept_radius: [R; BLOCK],
    orientation: [[R; BLOCK]; 4],
    path: [[R; BLOCK]; 3],
}

#[inline(always)]
pub fn advance<L: Lanes>(
    lanes: L,
    grains: &mut [Grain<L::Real>],
    how: &Advance<L::Real>,
) -> Advanced {
    let zero = lanes.splat(0.0);
    let seconds = lanes.splat(how.seconds);
    let margin = lanes.splat(how.margin);
    let from_slots = L::Real::of(how.spin_scale.recip());
    let mut worst = Advanced::default();
    let [mut margin_needed, mut overrun] = [zero; 2];
    let mut spheres = Spheres::default();
    let mut next = 0;
    while let Some((places, count)) = next_block(grains, how.kinds, &mut next) {
        spheres.load(grains, &places, how);
        let mut finite = 0;
        let mut small_turns = 0;
        for at in (0..if L::WIDTH == BLOCK { BLOCK } else { count }).step_by(L::WIDTH) {
            let motion = Motion::from_fields(lanes.gather(how.motions, &spheres.slots[at..]));
            let spin = motion.spin * lanes.splat(how.spin_scale.recip());
            let square = motion.velocity.dot(motion.velocity) + spin.dot(spin);
            finite |= lanes.below(square, lanes.splat(f64::INFINITY)) << at;
            let radius = lanes.load(&spheres.radius[at..]);
            let per_radius = zero.like(1.0) / radius;
            let path = motion.velocity * seconds;
            store_vector(lanes, path, &mut spheres.path, at);

            let half_free = load_vector(lanes, &spheres.free, at) * (seconds * zero.like(0.5));
            let astray = (path - half_free).length() - half_free.length();
            margin_needed = margin_needed.max(astray * per_radius);
            let V3 { x, y, z } = load_vector(lanes, &spheres.from_centre, at);
            let quanta =
                V3::new(x.word_difference(zero), y.word_difference(zero), z.word_difference(zero));
            let from_centre = path.plus(quanta, zero.like(1.0 / QUANTA_PER_UNIT));
            let room = lanes.load(&spheres.swept_radius[at..]) - radius;
            overrun = overrun.max((from_centre.length() - room) * per_radius);
            worst.is_exhausted |=
                lanes.below(room - margin * radius, (from_centre + path).length()) != 0;

            let angle = spin * (seconds * per_radius);
            small_turns |= lanes.below(angle.dot(angle), zero.like(WIDE_TURN * WIDE_TURN)) << at;
            let [w, x, y, z] = &spheres.orientation;
            let old = [
                lanes.load(&w[at..]),
                lanes.load(&x[at..]),
                lanes.load(&y[at..]),
                lanes.load(&z[at..]),
            ];
            for (stored, part) in spheres.orientation.iter_mut().zip(turned_a_little(old, angle)) {
                lanes.store(part, &mut stored[at..]);
            }
        }
        for (lane, &place) in places[..count].iter().enumerate() {
            let grain = &mut grains[place];
            if finite >> lane & 1 == 0 {
                worst.non_finite = Some(worst.non_finite.map_or(grain.id, |id| id.min(grain.id)));
                continue;
            }
            let motion = Motion::from_fields(how.motions[spheres.slots[lane] as usize].0);
            grain.velocity = motion.velocity;
            grain.spin = motion.spin * from_slots;
            let [x, y, z] = &spheres.path;
            grain.position = moved(grain.position, V3::new(x[lane], y[lane], z[lane]));
            let [w, x, y, z] = &spheres.orientation;
            grain.orientation = match small_turns >> lane & 1 {
                1 => [w[lane], x[lane], y[lane], z[lane]],
                _ => turned(
                    grain.orientation,
                    grain.spin * (L::Real::of(how.seconds) / grain.radius),
                ),
            };
            grain.mark_removed(how.sinks);
        }
    }
    Advanced {
        margin_needed: lanes.largest(margin_needed),
        overrun: lanes.largest(overrun),
        ..worst
    }
}

/// The indices of the plain spheres from `next` on that fill a block, and their number.
#[inline(always)]
fn next_block<R>(
    grains: &[Grain<R>],
    kinds: &Kinds,
    next: &mut usize,
) -> Option<([usize; BLOCK], usize)> {
    let mut places = [0; BLOCK];
    let mut count = 0;
    while count < BLOCK && *next < grains.len() {
        places[count] = *next;
        count += usize::from(kinds.is_plain(&grains[*next]));
        *next += 1;
    }
    let last = places[count.checked_sub(1)?];
    places[count..].fill(last);
    Some((places, count))
}

impl<R: Real> Spheres<R> {
    #[inline(always)]
    fn load(&mut self, grains: &[Grain<R>], places: &[usize; BLOCK], how: &Advance<R>) {
        let fall = (how.gravity * how.seconds).map(R::of);
        for (lane, &place) in places.iter().enumerate() {
            let grain = &grains[place];
            let swept_sphere = &how.swept_spheres[place];
            let mut free = how.kinds.free_velocity(how.shapes, grain, fall, R::of(how.seconds));
            if let Some(push) = Push::at(how.columns, how.first + place) {
                free = free.plus(push.force, grain.inverse_mass * R::of(how.seconds));
            }
            for (axis, free) in free.to_array().into_iter().enumerate() {
                self.free[axis][lane] = free;
                let quanta = grain.position[axis] - swept_sphere.centre[axis];
                self.from_centre[axis][lane] = R::from_word(quanta as u32);
            }
            for (stored, part) in self.orientation.iter_mut().zip(grain.orientation) {
                stored[lane] = part;
            }
            self.slots[lane] = how.slots[place];
            self.radius[lane] = grain.radius;
            self.swept_radius[lane] = swept_sphere.radius;
        }
    }
}
