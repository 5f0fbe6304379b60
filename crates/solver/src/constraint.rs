//! Contacts and scalar rows, and the places where they act.

use nalgebra::{Matrix3, Vector3};
use stiction_dynamics::Force;

/// Something that has a twist: a link of a tree, three sparse rows of a general block, or the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port(pub(crate) usize);

impl Port {
    /// Whatever does not move.
    pub const GROUND: Self = Self(0);
}

/// A point contact with Coulomb friction. Its impulse has the components (normal, tangent, tangent).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The first side receives the impulse, and the second its opposite.
    pub ports: [Port; 2],
    /// The point on each side, from its subsystem's reference point, in world axes.
    pub arms: [Vector3<f64>; 2],
    /// Its columns are the normal, which points into the first side, and the two tangents.
    pub frame: Matrix3<f64>,
    /// The coefficient μ.
    pub friction: f64,
    /// e, in the contact's frame (m/s). For a gap φ and a step h, the normal part is φ/h.
    pub bias: Vector3<f64>,
    /// R along the normal and along the tangents (1/kg).
    pub compliance: [f64; 2],
}

impl Contact {
    /// A rigid contact with no gap. `normal` has unit length.
    #[inline]
    pub fn new(ports: [Port; 2], arms: [Vector3<f64>; 2], normal: Vector3<f64>, friction: f64) -> Self {
        // The branchless orthonormal basis of Duff et al. (2017).
        let sign = 1.0_f64.copysign(normal.z);
        let scale = -1.0 / (sign + normal.z);
        let mixed = normal.x * normal.y * scale;
        let first = Vector3::new(1.0 + sign * normal.x * normal.x * scale, sign * mixed, -sign * normal.x);
        let second = Vector3::new(mixed, sign + normal.y * normal.y * scale, -normal.y);
        let frame = Matrix3::from_columns(&[normal, first, second]);
        Self { ports, arms, frame, friction, bias: Vector3::zeros(), compliance: [0.0; 2] }
    }

    /// R as the diagonal of a 3×3 matrix.
    #[inline(always)]
    pub(crate) fn compliances(&self) -> Vector3<f64> {
        Vector3::new(self.compliance[0], self.compliance[1], self.compliance[1])
    }
}

/// One term of a row's velocity J v.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Side {
    /// No term.
    Ground,
    /// A degree of freedom (from [`Handle::dof`](crate::Handle::dof)) times a coefficient.
    Joint(usize, f64),
    /// The power of a wrench, taken about the subsystem's reference point, on a port's twist.
    Wrench(Port, Force),
    /// The sum of the problem's terms from the first of these places up to the second. [`Problem::add_sum`](crate::Problem::add_sum) makes it.
    Sum(usize, usize),
}

/// One degree of freedom of a [sum](Side::Sum).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub dof: usize,
    pub coefficient: f64,
    /// c² times its entry of A⁻¹.
    pub mobility: f64,
}

/// A constraint with one component: a limit, a coupling, a drive, a spring or dry friction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// J v is the sum of these.
    pub sides: [Side; 2],
    /// The least impulse.
    pub lower: f64,
    /// The greatest impulse.
    pub upper: f64,
    /// e, in m/s or rad/s.
    pub bias: f64,
    /// R, in 1/kg or 1/(kg·m²).
    pub compliance: f64,
}

impl Row {
    /// The rigid constraint J v + `bias` = 0, with no bound on its impulse.
    pub fn new(sides: [Side; 2], bias: f64) -> Self {
        Self { sides, lower: f64::NEG_INFINITY, upper: f64::INFINITY, bias, compliance: 0.0 }
    }

    /// Bounds the impulse.
    pub fn between(self, lower: f64, upper: f64) -> Self {
        Self { lower, upper, ..self }
    }

    /// Sets the compliance.
    pub fn compliant(self, compliance: f64) -> Self {
        Self { compliance, ..self }
    }

    #[inline(always)]
    pub(crate) fn clamp(&self, impulse: f64) -> f64 {
        let raised = if impulse < self.lower { self.lower } else { impulse };
        if raised > self.upper { self.upper } else { raised }
    }
}
