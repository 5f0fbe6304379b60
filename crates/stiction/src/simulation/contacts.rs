//! The last step's contacts, as users see them.

use crate::model::Collider;
use crate::state::pace::Past;
use crate::{BodyId, Force, Simulation, Vector};
use nalgebra::Vector3;
use stiction_collision::{Anchor, Patch};

/// A contact at the limit of friction slips if its sides differ by more than this speed (m/s).
const SLIP_SPEED: f64 = 1e-4;

/// Which branch of the Signorini-Coulomb law holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContactMode {
    /// Near, but carrying no force.
    Open,
    /// Held by friction.
    Stick,
    /// Sliding against friction.
    Slip,
}

/// A point where two bodies touch, or nearly do. All is in world axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The two sides; [`Model::body_name`](crate::Model::body_name) names them.
    pub bodies: [BodyId; 2],
    /// On each side, the shape's place among its body's; [`Model::shape_name`](crate::Model::shape_name) names it.
    pub shapes: [usize; 2],
    /// The distance along the normal at the end of the step, in metres; negative in overlap.
    pub gap: f64,
    /// How fast the first side slides over the second, in m/s.
    pub slip: Vector3<f64>,
    /// The coefficient between the two.
    pub friction: f64,
    /// Where.
    pub position: Vector3<f64>,
    /// From the second body into the first.
    pub normal: Vector3<f64>,
    /// The mean force on the first body during the step, in newtons. The second feels its opposite.
    pub force: Vector3<f64>,
    /// The mean torque of rolling and torsional friction on the first body, in N·m.
    pub torque: Vector3<f64>,
    /// Open, sticking or slipping.
    pub mode: ContactMode,
}

/// A contact of either kind.
struct Touch<'a> {
    sides: [&'a Collider; 2],
    normal: Vector,
    impulse: Vector,
    couple: Vector,
    /// Before the last sub-step.
    gap: f64,
    points: [Point<'a>; 2],
}

#[derive(Clone, Copy)]
enum Point<'a> {
    /// From its collider's origin.
    Arm(&'a Vector),
    Patch(&'a Patch),
}

impl Simulation {
    fn touches(&self) -> impl ExactSizeIterator<Item = Touch<'_>> {
        let memory = self.state.mean_contacts();
        let (rigid, on_skins) = (memory.contacts(), memory.skin_contacts());
        (0..rigid.len() + on_skins.len()).map(move |index| match rigid.get(index) {
            Some(contact) => {
                let sides = contact.colliders().map(|collider| &self.model.colliders[collider]);
                Touch {
                    sides,
                    normal: contact.normal,
                    impulse: contact.impulse,
                    couple: contact.couple,
                    gap: contact.gap,
                    points: contact.arms.each_ref().map(Point::Arm),
                }
            }
            None => {
                let contact = &on_skins[index - rigid.len()];
                let other = match &contact.other {
                    Anchor::Skin(patch) => Point::Patch(patch),
                    Anchor::Collider(_, arm) => Point::Arm(arm),
                };
                let sides = self.model.skin_sides(contact);
                let points = [Point::Patch(&contact.patch), other];
                Touch {
                    sides,
                    normal: contact.normal,
                    impulse: contact.impulse,
                    couple: Vector::zeros(),
                    gap: contact.gap,
                    points,
                }
            }
        })
    }

    /// Where one side of a contact is, from `origin`.
    fn contact_point(&self, touch: &Touch<'_>, side: usize, origin: &Vector) -> Vector {
        match touch.points[side] {
            Point::Arm(arm) => self.mount_pose(&touch.sides[side].mount).translation.vector - origin + arm,
            Point::Patch(patch) => {
                patch.mix(|node| self.model.flexibles[patch.skin].nodes(&self.state)[node].into()) - origin
            }
        }
    }

    fn contact_velocity(&self, touch: &Touch<'_>, side: usize) -> Vector {
        match touch.points[side] {
            Point::Arm(arm) => self.mount_velocity(&touch.sides[side].mount).at(arm),
            Point::Patch(patch) => {
                patch.mix(|node| self.model.flexibles[patch.skin].rates(&self.state.velocities)[node].into())
            }
        }
    }

    /// The contacts of the last step. One of a divided island is listed again for each sub-step in which its normal
    /// was another, each with its share of the mean force.
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = Contact> {
        self.touches().map(|touch| {
            let Touch { sides, normal, impulse, .. } = touch;
            let friction = self.model.contact_law(&self.state, sides).friction;
            let pressure = impulse.dot(&normal);
            let relative = self.contact_velocity(&touch, 0) - self.contact_velocity(&touch, 1);
            let slip = relative - normal * normal.dot(&relative);
            let is_at_limit = impulse.cross(&normal).norm() >= 0.999 * friction * pressure;
            let mode = match impulse != Vector::zeros() {
                false => ContactMode::Open,
                true if is_at_limit && slip.norm() > SLIP_SPEED => ContactMode::Slip,
                true => ContactMode::Stick,
            };
            let parts = sides.map(|side| match self.state.paces[side.mount.mechanism].past {
                Past::Parts(parts) if side.yields => parts,
                _ => 1,
            });
            let opening = normal.dot(&relative) * self.model.step / f64::from(parts[0].max(parts[1]));
            Contact {
                bodies: sides.map(|side| side.body),
                shapes: sides.map(|side| side.place as usize),
                // What bore a load is closed, whatever came of its velocities after that.
                gap: if mode == ContactMode::Open { touch.gap + opening } else { (touch.gap + opening).min(0.0) },
                slip,
                friction,
                position: self.contact_point(&touch, usize::from(!sides[0].moves), &Vector::zeros()),
                normal,
                force: impulse / self.model.step,
                torque: touch.couple / self.model.step,
                mode,
            }
        })
    }

    /// The net force of all contacts on a body during the last step, and their torque about its origin.
    pub fn contact_wrench(&self, body: BodyId) -> Force {
        let origin = self.pose(body).translation.vector;
        let mut wrench = Force::ZERO;
        for touch in self.touches() {
            for (side, sign) in [(0, 1.0), (1, -1.0)].into_iter().filter(|&(side, _)| touch.sides[side].body == body) {
                wrench +=
                    Force::at(touch.impulse * (sign / self.model.step), &self.contact_point(&touch, side, &origin));
                wrench.angular += touch.couple * (sign / self.model.step);
            }
        }
        wrench
    }

    /// The net force that the bodies in `from` put on those in `on` by contact during the last step.
    pub fn contact_force(&self, on: &[BodyId], from: &[BodyId]) -> Vector3<f64> {
        let between = |touch: Touch<'_>| {
            let acts = |own: usize| on.contains(&touch.sides[own].body) && from.contains(&touch.sides[1 - own].body);
            touch.impulse * (f64::from(acts(0)) - f64::from(acts(1)))
        };
        self.touches().filter(|touch| touch.impulse != Vector::zeros()).map(between).sum::<Vector>() / self.model.step
    }

    /// The net contact force on every body during the last step, in the order of
    /// [`Model::bodies`](crate::Model::bodies).
    pub fn contact_forces(&self) -> Vec<Vector3<f64>> {
        let mut forces = vec![Vector3::zeros(); self.model.bodies.len()];
        for touch in self.touches() {
            for (side, sign) in touch.sides.into_iter().zip([1.0, -1.0]) {
                forces[side.body.0] += touch.impulse * (sign / self.model.step);
            }
        }
        forces
    }
}
