//! Rolling and torsional friction. A *couple* is the torque m of some contacts, with the components (spin, roll, roll):
//!
//! ```text
//! |m_s| ≤ μ_s N,    ‖m_r‖ ≤ μ_r N,    N = Σ λ_n
//! ```
//!
//! Each part holds inside its bound, and otherwise opposes its own angular velocity with the whole bound. The contacts' law
//! is untouched, so nothing lifts off. Points of one flat pair turn alike, so they share one couple, and their bounds add up.
//!
//! With a contact's inverse mass d and the inverse inertia d_ω, the lever is ℓ = √(d/d_ω). A problem has the impulse m/ℓ and
//! the rate ℓω, so a couple has its contact's d, and a residual in m/s.

use crate::{Contact, Port, Problem, larger};
use nalgebra::{Matrix3, Vector2, Vector3};
use std::ops::Range;
use stiction_dynamics::Motion;

/// Contacts are flat if their normals differ by less than this (rad).
const FLAT: f64 = 1e-9;
/// Two contacts share a relative twist if their sides' points are offset alike, to this many metres.
const SAME_OFFSET: f64 = 1e-12;

/// The rolling and torsional friction of consecutive contacts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Couple {
    /// Those whose normal impulses bound it.
    pub contacts: Range<usize>,
    pub(crate) ports: [Port; 2],
    /// The first contact's frame times ℓ.
    pub(crate) frame: Matrix3<f64>,
    pub(crate) lever: f64,
    /// μ_s/ℓ and μ_r/ℓ.
    pub(crate) frictions: [f64; 2],
    /// e, in m/s.
    pub(crate) bias: Vector3<f64>,
    /// Each side's share of d.
    pub(crate) mobilities: [f64; 2],
}

/// The law along one direction, linearised: `own` Δm + `rate` Δw = `load` ΔN + `side`.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub direction: Vector3<f64>,
    pub own: f64,
    pub rate: f64,
    pub load: f64,
    pub side: f64,
}

/// Where a couple's law is linearised.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    /// x = m − w/d.
    pub argument: Vector3<f64>,
    /// The N that its contacts' own maps give.
    pub load: f64,
}

impl Couple {
    /// The torque's impulse on the first side, in world axes.
    #[inline]
    pub fn torque(&self, impulse: [f64; 3]) -> Vector3<f64> {
        self.frame * Vector3::from(impulse)
    }

    /// The inverse of [`torque`](Self::torque).
    #[inline]
    pub fn impulse(&self, torque: &Vector3<f64>) -> [f64; 3] {
        (self.frame.tr_mul(torque) / (self.lever * self.lever)).into()
    }

    /// N, from all contacts' impulses.
    #[inline(always)]
    pub fn load(&self, impulses: &[[f64; 3]]) -> f64 {
        impulses[self.contacts.clone()].iter().map(|impulse| larger(0.0, impulse[0])).sum()
    }

    #[inline(always)]
    pub(crate) fn mobility(&self) -> f64 {
        self.mobilities[0] + self.mobilities[1]
    }

    /// J v.
    #[inline(always)]
    pub(crate) fn rate(&self, twists: &[Motion]) -> Vector3<f64> {
        self.frame.tr_mul(&(twists[self.ports[0].0].angular - twists[self.ports[1].0].angular))
    }

    /// Shortens each part of x to its bound under the load N.
    #[inline(always)]
    pub(crate) fn clip(&self, x: &Vector3<f64>, load: f64) -> Vector3<f64> {
        let [spin, roll] = self.frictions.map(|friction| friction * load);
        let squared = x.y * x.y + x.z * x.z;
        let scale = if squared <= roll * roll { 1.0 } else { roll / squared.sqrt() };
        Vector3::new(x.x.max(-spin).min(spin), scale * x.y, scale * x.z)
    }

    /// Whether each part of x is inside its bound.
    #[inline(always)]
    pub(crate) fn holds(&self, x: &Vector3<f64>, load: f64) -> [bool; 2] {
        [x.x.abs() < self.frictions[0] * load, x.yz().norm() < self.frictions[1] * load]
    }

    /// The derivative of [`clip`](Self::clip) in x.
    #[inline(always)]
    #[rustfmt::skip]
    pub(crate) fn slope(&self, x: &Vector3<f64>, load: f64) -> Matrix3<f64> {
        let [spin, roll] = self.holds(x, load).map(f64::from);
        let length = x.yz().norm();
        let bound = self.frictions[1] * load;
        if roll > 0.0 || bound == 0.0 {
            return Matrix3::from_diagonal(&Vector3::new(spin, roll, roll));
        }
        let t = x.yz() / length;
        let shrink = bound / length;
        Matrix3::new(
            spin, 0.0, 0.0,
            0.0, shrink * t.y * t.y, -shrink * t.x * t.y,
            0.0, -shrink * t.x * t.y, shrink * t.x * t.x,
        )
    }

    /// Newton's equations for the present m, w and N, with the modes of `trial` and the small compliance `soft`.
    ///
    /// A part that holds gets w = 0. One that slips along t gets m = μ N along t, and across t the mixture of m and w
    /// that turns t with the slip.
    #[inline]
    pub(crate) fn lines(&self, trial: &Trial, [impulse, gap]: [Vector3<f64>; 2], load: f64, soft: f64) -> [Line; 3] {
        let x = &trial.argument;
        let mobility = self.mobility();
        // T keeps the share `kept` of a change along the direction.
        let line = |direction: Vector3<f64>, kept: f64, friction: f64| {
            let stiff = (1.0 - kept) * mobility;
            let side = stiff * (friction * load - direction.dot(&impulse)) - kept * direction.dot(&gap);
            Line { direction, own: stiff + kept * soft, rate: kept, load: stiff * friction, side }
        };
        let [spin, roll] = if trial.load > 0.0 { self.frictions } else { [0.0; 2] };
        let [spin_holds, roll_holds] = self.holds(x, trial.load);
        let first = if spin_holds { line(Vector3::x(), 1.0, 0.0) } else { line(Vector3::x(), 0.0, spin.copysign(x.x)) };
        if roll_holds || roll == 0.0 {
            let kept = f64::from(roll_holds);
            return [first, line(Vector3::y(), kept, 0.0), line(Vector3::z(), kept, 0.0)];
        }
        let length = x.yz().norm();
        let t = x.yz() / length;
        let along = line(Vector3::new(0.0, t.x, t.y), 0.0, roll);
        let across = line(Vector3::new(0.0, -t.y, t.x), roll * trial.load / length, 0.0);
        // The larger entries go on the diagonal.
        if t.x.abs() > t.y.abs() { [first, along, across] } else { [first, across, along] }
    }

    /// Gauss-Seidel's next impulse, from its block of J A⁻¹ Jᵀ and its present impulse and w.
    #[inline(always)]
    pub(crate) fn step(
        &self,
        delassus: &Matrix3<f64>,
        old: &Vector3<f64>,
        gap: &Vector3<f64>,
        load: f64,
    ) -> Vector3<f64> {
        // A hinge cannot turn about most axes.
        let least = 1e-6 * self.mobility();
        let bound = self.frictions[0] * load;
        let spin = (old.x - gap.x / larger(least, delassus.m11)).max(-bound).min(bound);
        let turn = gap.yz() + Vector2::new(delassus.m21, delassus.m31) * (spin - old.x);
        let roll = old.yz() - turn / larger(least, larger(delassus.m22, delassus.m33) + delassus.m23.abs());
        self.clip(&Vector3::new(spin, roll.x, roll.y), load)
    }
}

impl Problem {
    /// The couples, in the order of their impulses.
    #[inline]
    pub fn couples(&self) -> &[Couple] {
        &self.couples
    }

    /// The couples' triples in a vector of constraint components, which end it.
    #[inline(always)]
    pub fn of_couples<'a>(&self, components: &'a [f64]) -> &'a [[f64; 3]] {
        components[self.first_couple()..].as_chunks().0
    }

    /// Σ m·w of all couples, for these `impulses` and `rates` J v of all constraints.
    pub fn couple_work(&self, impulses: &[f64], rates: &[f64]) -> f64 {
        let own = self.of_couples(impulses).iter().zip(self.of_couples(rates)).zip(&self.couples);
        own.map(|((&impulse, &rate), couple)| Vector3::from(impulse).dot(&(Vector3::from(rate) + couple.bias))).sum()
    }

    /// The contacts' triples, and the couples'.
    #[inline(always)]
    pub(crate) fn split_couples<'a>(&self, components: &'a mut [f64]) -> (&'a [[f64; 3]], &'a mut [[f64; 3]]) {
        let (contacts, rest) = self.split_mut(components);
        (contacts, rest[self.rows.len()..].as_chunks_mut().0)
    }

    /// Gives a contact torsional and rolling friction, as `lengths` in metres. `turning` is the angular velocity that
    /// the ground adds between its sides. Contacts come in their order. Returns the index of its couple, which is the last;
    /// or `None` if neither side can turn.
    pub fn add_couple(&mut self, index: usize, lengths: [f64; 2], turning: &Vector3<f64>) -> Option<usize> {
        let contact = self.contacts[index];
        if let Some(last) = self.couples.last_mut().filter(|last| last.contacts.end == index) {
            let first = &self.contacts[last.contacts.start];
            if same_group(first, &contact)
                && (first.frame.column(0) - contact.frame.column(0)).amax() < FLAT
                && last.frictions == lengths.map(|length| length / last.lever)
                && last.bias == last.frame.tr_mul(turning)
            {
                last.contacts.end += 1;
                return Some(self.couples.len() - 1);
            }
        }
        let inertias = contact.ports.map(|port| self.turning_mobility(port));
        let [first, second] = self.contact_mobilities[index];
        let squared = (first + second) / (inertias[0] + inertias[1]);
        squared.is_finite().then(|| {
            let lever = squared.sqrt();
            let frame = contact.frame * lever;
            self.couples.push(Couple {
                contacts: index..index + 1,
                ports: contact.ports,
                frame,
                lever,
                frictions: lengths.map(|length| length / lever),
                bias: frame.tr_mul(turning),
                mobilities: inertias.map(|inverse| inverse * squared),
            });
            self.couples.len() - 1
        })
    }

    /// Calls `visit` with each degree of freedom that turns a couple, and its column of J.
    #[inline(always)]
    pub(crate) fn for_each_couple_column(&self, couple: &Couple, mut visit: impl FnMut(usize, Vector3<f64>)) {
        for (port, sign) in couple.ports.into_iter().zip([1.0, -1.0]) {
            self.for_each_axis(port, |dof, axis| visit(dof, couple.frame.tr_mul(&axis.angular) * sign));
        }
    }
}

/// Whether two contacts see one relative twist.
pub(crate) fn same_group(first: &Contact, other: &Contact) -> bool {
    let offset = (other.arms[0] - first.arms[0]) - (other.arms[1] - first.arms[1]);
    first.ports == other.ports && (first.ports.contains(&Port::GROUND) || offset.amax() <= SAME_OFFSET)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slope_is_the_derivative_of_the_clip() {
        let mut rng = fastrand::Rng::with_seed(5);
        for case in 0..300 {
            let couple = Couple {
                contacts: 0..1,
                ports: [Port::GROUND; 2],
                frame: Matrix3::identity(),
                lever: 1.0,
                frictions: [[0.0, 0.5], [0.3, 0.0], [0.6, 0.9]][case % 3],
                bias: Vector3::zeros(),
                mobilities: [1.0, 0.0],
            };
            let [x, q] = [(); 2].map(|()| Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0));
            let difference = (couple.clip(&(x + q * 1e-7), 1.0) - couple.clip(&(x - q * 1e-7), 1.0)) / 2e-7;
            assert!((couple.slope(&x, 1.0) * q - difference).norm() < 1e-6);
        }
    }
}
