//! Vectors on the tape.

use crate::numbers::{NO_SLOT, Triple};
use crate::tape::{Map, TAPE, flagged, record};
use crate::{DerivativeFlags, Scalar, Vector};
use nalgebra::Matrix3;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

impl From<Vector> for Triple {
    #[inline(always)]
    fn from(value: Vector) -> Self {
        Self { value, slot: NO_SLOT }
    }
}

impl Triple {
    /// From the first three numbers.
    pub fn of(parts: &[Scalar]) -> Self {
        let [x, y, z] = [parts[0].slot, parts[1].slot, parts[2].slot];
        let along = |axis: usize| (parts[axis].slot, Map::Along(Vector::ith(axis, 1.0).into()));
        let slot = if x != NO_SLOT && y == x + 1 && z == x + 2 { x } else { record(3, [0, 1, 2].map(along)) };
        Self { value: Vector::from_fn(|axis, _| parts[axis].value), slot }
    }

    /// Its components.
    #[inline]
    pub fn parts(self) -> [Scalar; 3] {
        let slot = |axis: usize| if self.is_constant() { NO_SLOT } else { self.slot + axis as u32 };
        [0, 1, 2].map(|axis| Scalar { value: self.value[axis], slot: slot(axis) })
    }

    /// Another value with the same change.
    #[inline(always)]
    pub fn at(self, value: Vector) -> Self {
        Self { value, ..self }
    }

    /// Whether it has no change.
    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.slot == NO_SLOT
    }

    /// The same, but a sweep that passes it raises `flags`.
    pub fn flagged(self, flags: DerivativeFlags) -> Self {
        Self { slot: flagged(3, self.slot, flags), ..self }
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: impl Into<Self>) -> Scalar {
        let other = other.into();
        let terms = [(self.slot, Map::Dot(other.value.into())), (other.slot, Map::Dot(self.value.into()))];
        Scalar { value: self.value.dot(&other.value), slot: record(1, terms) }
    }

    /// The cross product.
    #[inline]
    pub fn cross(self, other: impl Into<Self>) -> Self {
        Self::default().add_cross(self, other.into())
    }

    /// Itself plus the cross product of two others.
    #[inline]
    pub fn add_cross(self, first: Self, second: Self) -> Self {
        let value = self.value + first.value.cross(&second.value);
        // A small turn has the value zero, and then the other factor's change does nothing.
        let other = if first.value == Vector::zeros() { NO_SLOT } else { second.slot };
        if first.is_constant() && other == NO_SLOT {
            return self.at(value);
        }
        let terms = [
            (self.slot, Map::Scale(1.0)),
            (first.slot, Map::Cross((-second.value).into())),
            (other, Map::Cross(first.value.into())),
        ];
        Self { value, slot: record(3, terms) }
    }

    /// Itself plus a multiple of another.
    #[inline]
    pub fn add_scaled(self, other: Self, factor: impl Into<Scalar>) -> Self {
        let factor = factor.into();
        let value = self.value + other.value * factor.value;
        let scaled = if factor.value == 0.0 { NO_SLOT } else { other.slot };
        if scaled == NO_SLOT && factor.is_constant() {
            return self.at(value);
        }
        let terms = [
            (self.slot, Map::Scale(1.0)),
            (scaled, Map::Scale(factor.value)),
            (factor.slot, Map::Along(other.value.into())),
        ];
        Self { value, slot: record(3, terms) }
    }

    /// The point at a `share` of the way to another.
    pub fn lerp(self, other: Self, share: impl Into<Scalar>) -> Self {
        self.add_scaled(other - self, share)
    }

    /// Its length, which has no slope at zero.
    pub fn norm(self) -> Scalar {
        self.dot(self.value.try_normalize(0.0).unwrap_or_default())
    }

    /// The unit vector along it.
    pub fn normalize(self) -> Self {
        self * self.norm().recip()
    }

    /// A constant `matrix` times it.
    pub fn transformed(self, matrix: &Matrix3<f64>) -> Self {
        let value = matrix * self.value;
        if self.is_constant() {
            return value.into();
        }
        TAPE.with_borrow_mut(|tape| {
            let slot = tape.allot(3);
            (0..3)
                .for_each(|row| tape.link(slot + row as u32, self.slot, Map::Dot(matrix.row(row).transpose().into())));
            Self { value, slot }
        })
    }
}

impl<T: Into<Self>> Add<T> for Triple {
    type Output = Self;

    #[inline]
    fn add(self, other: T) -> Self {
        let other = other.into();
        if self.is_constant() { other.at(self.value + other.value) } else { self.add_scaled(other, 1.0) }
    }
}

impl<T: Into<Self>> Sub<T> for Triple {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        self.add_scaled(other.into(), -1.0)
    }
}

impl<T: Into<Scalar>> Mul<T> for Triple {
    type Output = Self;

    #[inline]
    fn mul(self, factor: T) -> Self {
        Self::default().add_scaled(self, factor)
    }
}

impl Neg for Triple {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl<T: Into<Self>> AddAssign<T> for Triple {
    #[inline]
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}
