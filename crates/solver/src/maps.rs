//! The two maps onto a friction cone. Components are (normal, tangent, tangent).

use crate::{Problem, larger};
use nalgebra::{Matrix3, Vector3};

/// The length of the tangential part.
#[inline(always)]
pub(crate) fn tangential(x: &Vector3<f64>) -> f64 {
    (x.y * x.y + x.z * x.z).sqrt()
}

/// The strict map T: clamps the normal part at zero, then shortens the tangential part to the cone.
/// λ = T(λ − D⁻¹w) is exactly the Signorini-Coulomb law.
#[inline(always)]
pub(crate) fn strict(x: &Vector3<f64>, friction: f64) -> Vector3<f64> {
    let normal = larger(0.0, x.x);
    let bound = friction * normal;
    let squared = x.y * x.y + x.z * x.z;
    let scale = if squared <= bound * bound { 1.0 } else { bound / squared.sqrt() };
    Vector3::new(normal, scale * x.y, scale * x.z)
}

/// The derivative T′ of the strict map where it shortens the tangential part.
#[inline(always)]
#[rustfmt::skip]
pub(crate) fn slip_slope(x: &Vector3<f64>, friction: f64) -> Matrix3<f64> {
    let length = tangential(x);
    let t = x.yz() / length;
    let shrink = friction * x.x / length;
    Matrix3::new(
        1.0, 0.0, 0.0,
        friction * t.x, shrink * t.y * t.y, -shrink * t.x * t.y,
        friction * t.y, -shrink * t.x * t.y, shrink * t.x * t.x,
    )
}

/// Moves every impulse into its cone or interval.
pub(crate) fn make_admissible(problem: &Problem, impulses: &mut [f64]) {
    let (contacts, rows) = problem.split_mut(impulses);
    for (impulse, contact) in contacts.iter_mut().zip(&problem.contacts) {
        *impulse = strict(&Vector3::from(*impulse), contact.friction).into();
    }
    for (impulse, row) in rows.iter_mut().zip(&problem.rows) {
        *impulse = row.clamp(*impulse);
    }
    bound_couples(problem, impulses);
}

/// Moves every couple's impulse within the bounds that its contacts give it.
#[inline(always)]
pub(crate) fn bound_couples(problem: &Problem, impulses: &mut [f64]) {
    let (contacts, couples) = problem.split_couples(impulses);
    for (couple, impulse) in problem.couples.iter().zip(couples) {
        *impulse = couple.clip(&Vector3::from(*impulse), couple.load(contacts)).into();
    }
}

/// The convex map P(y) = argmin over the cone of ½ λᵀSλ − yᵀλ, for S = diag(sₙ, sₜ, sₜ).
#[derive(Clone, Copy)]
pub(crate) struct ConvexMap {
    friction: f64,
    /// 1/sₙ and 1/sₜ.
    inverses: [f64; 2],
    /// 1/Δ = 1/(sₙ + μ² sₜ).
    sliding: f64,
}

/// The derivative G of the convex map at a point.
#[derive(Clone, Copy)]
pub(crate) enum Slope {
    Open,
    /// G = diag(normal, tangential, tangential).
    Stick {
        normal: f64,
        tangential: f64,
    },
    /// G = `along` a aᵀ + `across` c cᵀ, with a = (1, μ t) and c = (0, t⊥) for the direction t.
    Slip {
        direction: [f64; 2],
        friction: f64,
        along: f64,
        across: f64,
    },
}

impl ConvexMap {
    #[inline(always)]
    pub fn new(friction: f64, normal: f64, tangential: f64) -> Self {
        // Without friction the cone is a ray, and has no tangential stiffness.
        let inverses = [1.0 / normal, if friction > 0.0 { 1.0 / tangential } else { 0.0 }];
        Self { friction, inverses, sliding: 1.0 / (normal + friction * friction * tangential) }
    }

    #[inline(always)]
    pub fn apply(&self, y: &Vector3<f64>) -> (Vector3<f64>, Slope) {
        let (friction, [normal, tangential]) = (self.friction, self.inverses);
        let squared = y.y * y.y + y.z * y.z;
        if y.x <= 0.0 {
            if friction * friction * squared <= y.x * y.x {
                return (Vector3::zeros(), Slope::Open);
            }
        } else if tangential * tangential * squared <= (friction * normal * y.x).powi(2) {
            return (
                Vector3::new(normal * y.x, tangential * y.y, tangential * y.z),
                Slope::Stick { normal, tangential },
            );
        }
        let length = squared.sqrt();
        let inverse = 1.0 / length;
        let pressure = (y.x + friction * length) * self.sliding;
        let across = friction * pressure * inverse;
        let slope = Slope::Slip { direction: [y.y * inverse, y.z * inverse], friction, along: self.sliding, across };
        (Vector3::new(pressure, across * y.y, across * y.z), slope)
    }
}

impl Slope {
    /// qᵀ G q.
    #[inline(always)]
    pub fn quadratic(&self, q: &Vector3<f64>) -> f64 {
        match *self {
            Self::Open => 0.0,
            Self::Stick { normal, tangential } => normal * q.x * q.x + tangential * (q.y * q.y + q.z * q.z),
            Self::Slip { direction: [x, y], friction, along, across } => {
                along * (q.x + friction * (x * q.y + y * q.z)).powi(2) + across * (x * q.z - y * q.y).powi(2)
            }
        }
    }

    /// The rows of G.
    #[inline(always)]
    pub fn matrix(&self) -> [[f64; 3]; 3] {
        match *self {
            Self::Open => [[0.0; 3]; 3],
            Self::Stick { normal, tangential } => [[normal, 0.0, 0.0], [0.0, tangential, 0.0], [0.0, 0.0, tangential]],
            Self::Slip { direction: [x, y], friction, along, across } => {
                let lean = along * friction;
                let drag = along * friction * friction;
                let mixed = (drag - across) * x * y;
                [
                    [along, lean * x, lean * y],
                    [lean * x, drag * x * x + across * y * y, mixed],
                    [lean * y, mixed, drag * y * y + across * x * x],
                ]
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slope_is_the_derivative_of_the_convex_map() {
        let mut rng = fastrand::Rng::with_seed(3);
        for case in 0..300 {
            let map = ConvexMap::new([0.0, 0.4, 2.0][case % 3], 0.5 + rng.f64(), 0.5 + rng.f64());
            let [y, q] = [(); 2].map(|()| Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0));
            let difference = (map.apply(&(y + q * 1e-7)).0 - map.apply(&(y - q * 1e-7)).0) / 2e-7;
            let slope = map.apply(&y).1;
            assert!((nalgebra::Matrix3::from(slope.matrix()) * q - difference).norm() < 1e-6);
            assert!((slope.quadratic(&q) - q.dot(&difference)).abs() < 1e-6);
        }
    }
}
