//! How a shape moves in a step: with inertia or under drag, freely or in a plane.

use super::body::beside;
use super::growth::{birth_turn, grain_of_radius, grown};
use super::motion::{LARGEST_SWEPT_RADIUS, Motion, SweptSphere, moved, offset};
use super::rotation::{composed, rotated, tumbled, turned, unrotated};
use crate::model::{Form, Grain, Part, Shapes, V3, Wall};
use crate::physics::collision::solid::Solid;
use crate::physics::contact::jacobian::InertiaFrame;
use crate::physics::number::{Real, TINY};

/// A solid as the narrowphase sees it, at the start of a step or in its trial pose.
#[derive(Clone, Copy, Default)]
pub struct Collider<R> {
    pub solid: Solid<R>,
    /// The predicted velocity, and how far the surface may end from the middle of that path.
    pub velocity: V3<R>,
    pub speculative_margin: R,
    /// How far each end of a capsule grows in the step.
    pub stretch: R,
    /// The displacement of the centre, and how far rotation and growth move the surface. Both are
    /// first predicted, and later measured to the trial pose.
    pub path: V3<R>,
    pub rotation_bound: R,
    /// The predicted rotation vector of the step. It is zero under drag, where no rotation carries
    /// over.
    pub turn: V3<R>,
    /// For a part of a body, the vector from the body's centre to the part's.
    pub lead: V3<R>,
}

impl<R: Real> Shapes<R> {
    #[inline]
    pub fn form_of(&self, grain: &Grain<R>) -> &Form<R> {
        &self.forms[grain.form as usize]
    }

    #[inline]
    pub fn solid(&self, grain: &Grain<R>) -> Solid<R> {
        Solid::of(grain, self.form_of(grain))
    }

    #[inline]
    pub fn inner(&self, grain: &Grain<R>) -> R {
        let form = self.form_of(grain);
        form.inner * form.scale(grain.radius)
    }

    /// The acceleration that gravity, the applied force and the fields would give a grain with
    /// inertia.
    #[inline]
    pub fn acceleration(&self, grain: &Grain<R>) -> V3<R> {
        let medium = &self.medium;
        let field = offset(grain.position, medium.anchor).along(&medium.gradient) + medium.pull;
        medium
            .gravity
            .plus(self.form_of(grain).force + field, grain.inverse_mass)
            .times(medium.freedom)
    }

    /// The velocity at which drag balances gravity, the applied force and the fields.
    #[inline]
    pub fn drift(&self, grain: &Grain<R>) -> V3<R> {
        self.acceleration(grain) * (self.mobility(grain) / grain.inverse_mass)
    }

    /// The velocity per unit of force under drag.
    #[inline]
    pub fn mobility(&self, grain: &Grain<R>) -> R {
        R::of(0.5) / (self.medium.drag * grain.radius)
    }

    #[inline]
    fn gyration(&self, grain: &Grain<R>) -> V3<R> {
        let form = self.form_of(grain);
        form.gyration * (grain.radius / form.outer)
    }

    #[inline]
    pub fn inertia_frame(&self, grain: &Grain<R>) -> InertiaFrame<R> {
        let one = R::of(1.0);
        let pivots = self.medium.pivots();
        let upright = [one, R::ZERO, R::ZERO, R::ZERO];
        if self.medium.has_drag() {
            // Drag resists rotation as it would that of a thin rod of the same length.
            InertiaFrame { frame: upright, inverse: pivots * (R::of(3.0).sqrt() / grain.radius) }
        } else if self.medium.is_confined() {
            let radius = unrotated(grain.orientation, pivots).times(self.gyration(grain)).length();
            InertiaFrame { frame: upright, inverse: pivots * (one / radius) }
        } else {
            InertiaFrame {
                frame: grain.orientation,
                inverse: self.gyration(grain).map(|x| one / x),
            }
        }
    }

    /// The grain's motion through a step if nothing touched it.
    #[inline]
    pub fn unconstrained(
        &self,
        grain: &Grain<R>,
        is_newborn: bool,
        inertia_frame: &InertiaFrame<R>,
        seconds: R,
    ) -> Motion<R> {
        let one = R::of(1.0);
        let (velocity, inverse_mass, angular_velocity) = if self.medium.has_drag() {
            let turn = if is_newborn {
                birth_turn(grain, self.form_of(grain), &self.medium)
            } else {
                V3::default()
            };
            (self.drift(grain), self.mobility(grain) / seconds, turn * (one / seconds))
        } else {
            let velocity = grain.velocity.plus(self.acceleration(grain), seconds);
            (velocity, grain.inverse_mass, grain.spin * (one / grain.radius))
        };
        let radii = inertia_frame.inverse.map(|x| if x > R::ZERO { one / x } else { R::ZERO });
        let spin = unrotated(inertia_frame.frame, angular_velocity).times(radii);
        Motion { velocity, inverse_mass, spin, share: R::ZERO }
    }

    /// How far the grain's surface moves in `seconds` by rotation and growth alone.
    #[inline]
    pub fn rotation_bound(&self, grain: &Grain<R>, seconds: R) -> R {
        let form = self.form_of(grain);
        let turn = grain.spin.length() * seconds / grain.radius;
        turn.mul_add(form.swing(grain.radius), grown(form, grain.radius, seconds))
    }

    /// The grain's collider for a step. Under drag, the best prediction of its velocity is that of
    /// the step before.
    #[inline]
    pub fn collider(
        &self,
        grain: &Grain<R>,
        unconstrained: &Motion<R>,
        seconds: R,
        margin: R,
    ) -> Collider<R> {
        let velocity = if self.medium.has_drag() { grain.velocity } else { unconstrained.velocity };
        let solid = self.solid(grain);
        let rotation_bound = self.rotation_bound(grain, seconds);
        let astray = margin.mul_add(solid.inner, rotation_bound);
        let speculative_margin = velocity.length().mul_add(R::of(0.5) * seconds, astray);
        let turn =
            grain.spin * if self.medium.has_drag() { R::ZERO } else { seconds / grain.radius };
        let stretch = grown(self.form_of(grain), grain.radius, seconds);
        Collider {
            solid,
            velocity,
            speculative_margin,
            stretch,
            path: velocity * seconds,
            rotation_bound,
            turn,
            lead: V3::default(),
        }
    }

    /// The sphere that the grain stays inside during an epoch. Translation, rotation and growth
    /// share the room that it has beyond the grain's radius.
    pub fn swept_sphere(&self, grain: &Grain<R>, seconds: R, fall: R, skin: R) -> SweptSphere<R> {
        let pull = if self.medium.has_drag() { V3::default() } else { self.acceleration(grain) };
        let half_path = (pull * fall).plus(grain.velocity, seconds) * R::of(0.5);
        let room = skin.mul_add(self.inner(grain), half_path.length())
            + self.rotation_bound(grain, seconds);
        let radius = (grain.radius + room).min(R::of(LARGEST_SWEPT_RADIUS));
        SweptSphere { centre: moved(grain.position, half_path), radius }
    }

    /// The grain after a step with this motion.
    #[inline]
    pub fn advanced(
        &self,
        grain: &Grain<R>,
        inertia_frame: &InertiaFrame<R>,
        motion: &Motion<R>,
        seconds: R,
    ) -> Grain<R> {
        let form = self.form_of(grain);
        let (orientation, rate) = if self.medium.has_drag() || self.medium.is_confined() {
            let rate = motion.spin.times(inertia_frame.inverse);
            (turned(grain.orientation, rate * seconds), rate)
        } else {
            let inverse = inertia_frame.inverse.times(inertia_frame.inverse);
            let momentum = motion.spin.times(self.gyration(grain));
            let (orientation, rate) = tumbled(grain.orientation, inverse, momentum, seconds);
            (orientation, rotated(orientation, rate))
        };
        let mut next = Grain { orientation, velocity: motion.velocity, ..*grain };
        next.position = moved(grain.position, motion.velocity * seconds);
        if form.grows() {
            next = grain_of_radius(&next, form, grain.radius + grown(form, grain.radius, seconds));
        }
        Grain { spin: rate * next.radius, ..next }
    }

    /// Puts a collider in its trial pose, which is that of `next`, the grain after a step.
    #[inline]
    pub fn try_pose(&self, collider: &mut Collider<R>, next: &Grain<R>, seconds: R) {
        collider.solid = self.solid(next);
        collider.path = next.velocity * seconds;
        collider.rotation_bound = self.rotation_bound(next, seconds);
    }

    /// The collider and the orientation of one part of a body. `whole` is the body's own collider.
    pub fn part(&self, body: &Grain<R>, whole: &Collider<R>, part: &Part) -> (Collider<R>, [R; 4]) {
        let lead = rotated(body.orientation, part.offset.map(R::of));
        let own = Grain {
            position: beside(body.position, lead.map(R::get)),
            orientation: composed(body.orientation, part.turn.map(R::of)),
            radius: R::of(part.radius),
            form: part.form,
            ..*body
        };
        let solid = Solid { inner: R::of(part.inner), ..self.solid(&own) };
        (Collider { solid, lead, ..*whole }, own.orientation)
    }

    /// The top speed of the grain's surface, in inner radii per second.
    pub fn speed_over_radius(&self, grain: &Grain<R>) -> R {
        let swing = self.form_of(grain).swing(grain.radius) / grain.radius;
        grain.spin.length().mul_add(swing, grain.velocity.length()) / self.inner(grain)
    }

    /// Twice the grain's kinetic energy, divided by its mass.
    pub fn squared_speed(&self, grain: &Grain<R>) -> R {
        let rate = unrotated(grain.orientation, grain.spin * (R::of(1.0) / grain.radius));
        let spin = rate.times(self.gyration(grain));
        grain.velocity.dot(grain.velocity) + spin.dot(spin)
    }
}

impl<R: Real> Collider<R> {
    /// A wall's motion near the solid `met`, as a collider whose own solid is empty.
    #[inline]
    pub fn of_wall(wall: &Wall<R>, met: &Solid<R>, seconds: R) -> Self {
        let velocity = wall.velocity + wall.spin.cross(offset(met.position, wall.anchor));
        let rotation_bound = wall.spin.length() * seconds * (met.size.length() + met.inner);
        Self {
            velocity,
            speculative_margin: rotation_bound,
            path: velocity * seconds,
            rotation_bound,
            ..Self::default()
        }
    }

    /// Treats a body's mesh as a wall, whose lever arms are measured from the centre of the solid
    /// `met`.
    #[inline]
    pub fn round(&self, met: &Solid<R>) -> Self {
        Self { lead: self.lead + offset(met.position, self.solid.position), ..*self }
    }

    /// The predicted velocity of the point at `arm` from the centre of mass.
    #[inline]
    pub fn velocity_at(&self, arm: V3<R>, seconds: R) -> V3<R> {
        self.velocity.plus(self.turn.cross(arm), R::of(1.0) / seconds)
    }

    /// How far the rotation, taken as a straight line, moves a ball at `centre` along `outward`,
    /// and how far the true arc falls short of that.
    #[inline]
    pub fn arc(&self, centre: V3<R>, outward: V3<R>) -> [R; 2] {
        let chord = self.turn.cross(centre);
        [chord.dot(outward), R::of(-0.5) * self.turn.cross(chord).dot(outward)]
    }

    /// How much the growth in one step closes a gap, at a contact with this `arm` and `outward`
    /// normal.
    #[inline]
    pub fn growth_along(&self, arm: V3<R>, outward: V3<R>) -> R {
        if self.stretch == R::ZERO {
            return R::ZERO;
        }
        let Solid { axes: [.., axis], size, inner, .. } = self.solid;
        let along = arm.plus(outward, -inner).dot(axis) / size.z.max(R::of(TINY));
        self.stretch * along * outward.dot(axis)
    }
}

/// The extra gap for a row without load. A row moves its balls in straight lines, so a ball that
/// only swings past would strike. ReLCP can correct a row that is too lax, but not one that is too
/// strict.
#[inline]
pub fn leeway<R: Real>(gap: R, [a, b]: [[R; 2]; 2]) -> R {
    (R::of(2.0) * (a[0] + b[0] - gap)).min(a[1] + b[1]).max(R::ZERO)
}
