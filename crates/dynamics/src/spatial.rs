//! Spatial vectors and inertias.

use nalgebra::{IsometryMatrix3, Matrix3, Vector3};
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

/// A rigid placement that maps local coordinates to the parent's.
pub type Pose = IsometryMatrix3<f64>;

const ZERO_VECTOR: Vector3<f64> = Vector3::new(0.0, 0.0, 0.0);
const ZERO_MATRIX: Matrix3<f64> = Matrix3::new(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);

macro_rules! spatial_vector {
    ($(#[$doc:meta])* $name:ident, $linear:literal, $angular:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name {
            #[doc = $linear]
            pub linear: Vector3<f64>,
            #[doc = $angular]
            pub angular: Vector3<f64>,
        }

        impl $name {
            /// Zero.
            pub const ZERO: Self = Self { linear: ZERO_VECTOR, angular: ZERO_VECTOR };

            /// From its two parts.
            #[inline(always)]
            pub fn new(linear: Vector3<f64>, angular: Vector3<f64>) -> Self {
                Self { linear, angular }
            }

            /// From the first six numbers of a slice, linear part first.
            #[inline(always)]
            pub fn from_slice(x: &[f64]) -> Self {
                let x = &x[..6];
                Self::new(Vector3::new(x[0], x[1], x[2]), Vector3::new(x[3], x[4], x[5]))
            }

            /// Six numbers, linear part first.
            #[inline(always)]
            pub fn to_array(&self) -> [f64; 6] {
                let (linear, angular) = (&self.linear, &self.angular);
                [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
            }
        }

        impl Add for $name {
            type Output = Self;
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self::new(self.linear + other.linear, self.angular + other.angular)
            }
        }

        impl Sub for $name {
            type Output = Self;
            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self::new(self.linear - other.linear, self.angular - other.angular)
            }
        }

        impl Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self::new(-self.linear, -self.angular)
            }
        }

        impl Mul<f64> for $name {
            type Output = Self;
            #[inline(always)]
            fn mul(self, factor: f64) -> Self {
                Self::new(self.linear * factor, self.angular * factor)
            }
        }

        impl AddAssign for $name {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl SubAssign for $name {
            #[inline(always)]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    };
}

spatial_vector!(
    /// A twist, a spatial acceleration or a joint axis.
    Motion,
    "Velocity of the body's point that lies at the reference point.",
    "Angular velocity."
);
spatial_vector!(
    /// A wrench, an impulse or a momentum.
    Force,
    "Force.",
    "Torque about the reference point."
);

impl Motion {
    /// Velocity of the point at `arm` from the reference point.
    #[inline(always)]
    pub fn at(&self, arm: &Vector3<f64>) -> Vector3<f64> {
        self.linear + self.angular.cross(arm)
    }

    /// The power of `force` on this motion.
    #[inline(always)]
    pub fn dot(&self, force: &Force) -> f64 {
        self.linear.dot(&force.linear) + self.angular.dot(&force.angular)
    }

    /// Rate of change of a motion that is carried along by this one.
    #[inline(always)]
    pub(crate) fn cross_motion(&self, other: &Self) -> Self {
        Self::new(
            self.angular.cross(&other.linear) + self.linear.cross(&other.angular),
            self.angular.cross(&other.angular),
        )
    }

    /// Rate of change of a force that is carried along by this motion.
    #[inline(always)]
    pub(crate) fn cross_force(&self, force: &Force) -> Force {
        Force::new(
            self.angular.cross(&force.linear),
            self.angular.cross(&force.angular) + self.linear.cross(&force.linear),
        )
    }
}

impl Force {
    /// The wrench of `force` acting at `arm` from the reference point.
    #[inline(always)]
    pub fn at(force: Vector3<f64>, arm: &Vector3<f64>) -> Self {
        Self::new(force, arm.cross(&force))
    }
}

/// A symmetric map from motions to forces.
pub trait SpatialInertia: Copy + AddAssign {
    /// The momentum at the twist `motion`.
    fn apply(&self, motion: &Motion) -> Force;
    /// The same map as three 3×3 blocks.
    fn general(&self) -> GeneralInertia;
}

/// The inertia of a rigid body about a reference point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Inertia {
    mass: f64,
    /// Mass times the centre of mass.
    moment: Vector3<f64>,
    /// About the reference point.
    rotational: Matrix3<f64>,
}

/// m (|r|² I − r rᵀ): the parallel-axis term.
#[inline(always)]
fn offset_inertia(mass: f64, arm: &Vector3<f64>) -> Matrix3<f64> {
    let moment = arm * mass;
    let (xx, yy, zz) = (moment.x * arm.x, moment.y * arm.y, moment.z * arm.z);
    let (xy, xz, yz) = (-moment.x * arm.y, -moment.x * arm.z, -moment.y * arm.z);
    Matrix3::new(yy + zz, xy, xz, xy, xx + zz, yz, xz, yz, xx + yy)
}

impl Inertia {
    /// No mass.
    pub const ZERO: Self = Self { mass: 0.0, moment: ZERO_VECTOR, rotational: ZERO_MATRIX };

    /// From a mass (kg), its centre (m) and the rotational inertia about that centre (kg·m²).
    #[inline(always)]
    pub fn new(mass: f64, center: Vector3<f64>, about_center: Matrix3<f64>) -> Self {
        Self { mass, moment: center * mass, rotational: about_center + offset_inertia(mass, &center) }
    }

    /// In kg.
    #[inline]
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// The centre of mass; the reference point if there is no mass.
    #[inline]
    pub fn center(&self) -> Vector3<f64> {
        if self.mass == 0.0 { ZERO_VECTOR } else { self.moment / self.mass }
    }

    /// The rotational inertia about the centre of mass.
    #[inline]
    pub fn about_center(&self) -> Matrix3<f64> {
        self.rotational - offset_inertia(self.mass, &self.center())
    }

    /// The rotational inertia about the reference point.
    #[inline]
    pub fn about_origin(&self) -> Matrix3<f64> {
        self.rotational
    }

    /// The same body, described in the parent frame of `pose`.
    pub fn transformed(&self, pose: &Pose) -> Self {
        let rotation = pose.rotation.matrix();
        let center = rotation * self.center() + pose.translation.vector;
        Self::new(self.mass, center, rotation * self.about_center() * rotation.transpose())
    }

    /// The wrench that the body needs for a spatial acceleration, at a twist.
    #[inline(always)]
    pub fn wrench(&self, twist: &Motion, acceleration: &Motion) -> Force {
        self.apply(acceleration) + twist.cross_force(&self.apply(twist))
    }

    /// The wrench that gives the resting body a linear acceleration.
    #[inline(always)]
    pub(crate) fn accelerate(&self, acceleration: &Vector3<f64>) -> Force {
        Force::new(acceleration * self.mass, self.moment.cross(acceleration))
    }
}

impl AddAssign for Inertia {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.mass += other.mass;
        self.moment += other.moment;
        self.rotational += other.rotational;
    }
}

impl Mul<f64> for Inertia {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, moment: self.moment * factor, rotational: self.rotational * factor }
    }
}

impl SpatialInertia for Inertia {
    #[inline(always)]
    fn apply(&self, motion: &Motion) -> Force {
        Force::new(
            motion.linear * self.mass + motion.angular.cross(&self.moment),
            self.rotational * motion.angular + self.moment.cross(&motion.linear),
        )
    }

    #[inline(always)]
    fn general(&self) -> GeneralInertia {
        GeneralInertia {
            linear: Matrix3::from_diagonal_element(self.mass),
            coupling: self.moment.cross_matrix(),
            angular: self.rotational,
        }
    }
}

/// Any symmetric 6×6 inertia: that of an articulated body, or of a body with constraint weights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GeneralInertia {
    linear: Matrix3<f64>,
    /// Torque per linear velocity.
    coupling: Matrix3<f64>,
    angular: Matrix3<f64>,
}

impl GeneralInertia {
    /// Adds `weight · f fᵀ`.
    #[inline(always)]
    pub fn add_outer(&mut self, weight: f64, force: &Force) {
        let scaled = *force * weight;
        for column in 0..3 {
            for row in 0..3 {
                self.linear[(row, column)] += scaled.linear[row] * force.linear[column];
                self.coupling[(row, column)] += scaled.angular[row] * force.linear[column];
                self.angular[(row, column)] += scaled.angular[row] * force.angular[column];
            }
        }
    }

    /// The lower triangle, row by row, linear components first.
    #[inline(always)]
    pub(crate) fn packed(&self) -> [f64; 21] {
        let (l, c, a) = (&self.linear, &self.coupling, &self.angular);
        #[rustfmt::skip]
        let packed = [
            l.m11,
            l.m21, l.m22,
            l.m31, l.m32, l.m33,
            c.m11, c.m12, c.m13, a.m11,
            c.m21, c.m22, c.m23, a.m21, a.m22,
            c.m31, c.m32, c.m33, a.m31, a.m32, a.m33,
        ];
        packed
    }
}

impl AddAssign for GeneralInertia {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.linear += other.linear;
        self.coupling += other.coupling;
        self.angular += other.angular;
    }
}

impl SpatialInertia for GeneralInertia {
    #[inline(always)]
    fn apply(&self, motion: &Motion) -> Force {
        Force::new(
            self.linear * motion.linear + self.coupling.tr_mul(&motion.angular),
            self.coupling * motion.linear + self.angular * motion.angular,
        )
    }

    #[inline(always)]
    fn general(&self) -> GeneralInertia {
        *self
    }
}
