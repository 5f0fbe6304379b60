//! The set and the scale of every impulse, apart from what it acts on.

use crate::maps::{strict, tangential};
use crate::{Law, Problem};
use nalgebra::Vector3;

/// Contacts come first, with three components each, and then rows.
pub(super) struct Laws {
    pub frictions: Vec<f64>,
    pub bounds: Vec<[f64; 2]>,
    /// These three have an entry for each component: d, R, and D = d + R with a cone's largest R.
    pub mobilities: Vec<f64>,
    pub compliances: Vec<f64>,
    pub scales: Vec<f64>,
}

/// The nearest point of the friction cone.
#[inline(always)]
pub(super) fn nearest_in_cone(x: &Vector3<f64>, friction: f64) -> Vector3<f64> {
    let length = tangential(x);
    if x.x + friction * length <= 0.0 {
        Vector3::zeros()
    } else if length <= friction * x.x {
        *x
    } else {
        let normal = (x.x + friction * length) / (1.0 + friction * friction);
        let scale = friction * normal / length;
        Vector3::new(normal, scale * x.y, scale * x.z)
    }
}

impl Laws {
    pub fn of_problem(problem: &Problem) -> Self {
        let (mut mobilities, mut compliances, mut scales) = (Vec::new(), Vec::new(), Vec::new());
        for (contact, [first, second]) in problem.contacts.iter().zip(&problem.contact_mobilities) {
            mobilities.extend([first + second; 3]);
            compliances.extend(&contact.compliances());
            scales.extend([first + second + contact.compliances().max(); 3]);
        }
        for (row, [first, second]) in problem.rows.iter().zip(&problem.row_mobilities) {
            mobilities.push(first + second);
            compliances.push(row.compliance);
            scales.push(first + second + row.compliance);
        }
        let frictions = problem.contacts.iter().map(|contact| contact.friction).collect();
        let bounds = problem.rows.iter().map(|row| [row.lower, row.upper]).collect();
        Self { frictions, bounds, mobilities, compliances, scales }
    }

    /// Rigid contacts with these inverse masses.
    pub fn of_contacts(frictions: &[f64], mobilities: impl Iterator<Item = f64>) -> Self {
        let mobilities: Vec<f64> = mobilities.flat_map(|mobility| [mobility; 3]).collect();
        let compliances = vec![0.0; mobilities.len()];
        let scales = mobilities.clone();
        Self { frictions: frictions.into(), bounds: Vec::new(), mobilities, compliances, scales }
    }

    /// The first row's component.
    pub fn first_row(&self) -> usize {
        3 * self.frictions.len()
    }

    pub fn is_bilateral(&self, component: usize) -> bool {
        component
            .checked_sub(self.first_row())
            .is_some_and(|row| self.bounds[row] == [f64::NEG_INFINITY, f64::INFINITY])
    }

    /// x ← Π(x): the nearest point of every cone and interval.
    pub fn project(&self, x: &mut [f64]) {
        self.map(x, nearest_in_cone);
    }

    /// The map whose fixed points λ = map(λ − D⁻¹w) obey `law`.
    pub fn enforce(&self, law: Law, x: &mut [f64]) {
        match law {
            Law::Exact => self.map(x, strict),
            Law::Convex => self.project(x),
        }
    }

    #[inline(always)]
    fn map(&self, x: &mut [f64], onto_cone: impl Fn(&Vector3<f64>, f64) -> Vector3<f64>) {
        let (contacts, rows) = x.split_at_mut(self.first_row());
        for (x, &friction) in contacts.as_chunks_mut::<3>().0.iter_mut().zip(&self.frictions) {
            *x = onto_cone(&Vector3::from(*x), friction).into();
        }
        rows.iter_mut().zip(&self.bounds).for_each(|(x, &[lower, upper])| *x = x.clamp(lower, upper));
    }

    /// Writes De Saxcé's term μ‖w_t‖ into each contact's normal component of `slips`.
    pub fn slips(&self, gaps: &[f64], slips: &mut [f64]) {
        let contacts = gaps.as_chunks::<3>().0.iter().zip(&self.frictions);
        for (slip, (&gap, friction)) in slips.iter_mut().step_by(3).zip(contacts) {
            *slip = friction * tangential(&gap.into());
        }
    }
}
