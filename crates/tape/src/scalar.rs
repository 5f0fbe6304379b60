//! Numbers on the tape.

use crate::numbers::{NO_SLOT, Scalar};
use crate::tape::{Map, TAPE, flagged, record};
use crate::{DerivativeFlags, Triple};
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

impl From<f64> for Scalar {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self { value, slot: NO_SLOT }
    }
}

impl Scalar {
    /// A function of it that has this value and this slope.
    #[inline]
    pub fn map(self, value: f64, slope: f64) -> Self {
        Self { value, slot: record(1, [(self.slot, Map::Times(slope))]) }
    }

    #[inline]
    fn combine(self, other: Self, value: f64, slopes: [f64; 2]) -> Self {
        Self { value, slot: record(1, [(self.slot, Map::Times(slopes[0])), (other.slot, Map::Times(slopes[1]))]) }
    }

    /// Itself plus a product.
    #[inline]
    pub fn add_scaled(self, other: Self, factor: impl Into<Self>) -> Self {
        let factor = factor.into();
        let value = self.value + other.value * factor.value;
        if other.is_constant() && factor.is_constant() {
            return self.at(value);
        }
        let terms = [(self.slot, 1.0), (other.slot, factor.value), (factor.slot, other.value)];
        Self { value, slot: record(1, terms.map(|(slot, slope)| (slot, Map::Times(slope)))) }
    }

    /// Another value with the same change.
    #[inline(always)]
    pub fn at(self, value: f64) -> Self {
        Self { value, ..self }
    }

    /// Whether it has no change.
    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.slot == NO_SLOT
    }

    /// The same, but a sweep that passes it raises `flags`.
    pub fn flagged(self, flags: DerivativeFlags) -> Self {
        Self { slot: flagged(1, self.slot, flags), ..self }
    }

    /// The same, but its change makes no constraints [contradict](crate::Adjoints::sweep_contradictions) each other.
    pub fn lenient(self) -> Self {
        Self { slot: record(1, [(self.slot, Map::Lenient)]), ..self }
    }

    /// The square root, which has no slope at zero.
    pub fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        self.map(root, if root > 0.0 { 0.5 / root } else { 0.0 })
    }

    /// 1/x.
    pub fn recip(self) -> Self {
        self.map(self.value.recip(), -self.value.powi(-2))
    }

    /// |x|.
    pub fn abs(self) -> Self {
        if self.value < 0.0 { -self } else { self }
    }

    /// The angle whose sine and cosine are as it and `cosine` are.
    pub fn atan2(self, cosine: Self) -> Self {
        let squared = self.value.powi(2) + cosine.value.powi(2);
        self.combine(cosine, self.value.atan2(cosine.value), [cosine.value / squared, -self.value / squared])
    }

    /// The smaller; itself in a tie.
    #[inline]
    pub fn min(self, other: impl Into<Self>) -> Self {
        Some(other.into()).filter(|other| other.value < self.value).unwrap_or(self)
    }

    /// The larger; itself in a tie.
    #[inline]
    pub fn max(self, other: impl Into<Self>) -> Self {
        Some(other.into()).filter(|other| other.value > self.value).unwrap_or(self)
    }

    /// At a bound, it keeps the change that it has within.
    #[inline]
    pub fn clamp(self, [lower, upper]: [f64; 2]) -> Self {
        self.max(lower).min(upper)
    }
}

impl<T: Into<Self>> Add<T> for Scalar {
    type Output = Self;

    #[inline]
    fn add(self, other: T) -> Self {
        let other = other.into();
        let value = self.value + other.value;
        match (self.slot, other.slot) {
            (slot, NO_SLOT) | (NO_SLOT, slot) => Self { value, slot },
            _ => self.combine(other, value, [1.0; 2]),
        }
    }
}

impl<T: Into<Self>> Sub<T> for Scalar {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        let other = other.into();
        let value = self.value - other.value;
        if other.is_constant() { self.at(value) } else { self.combine(other, value, [1.0, -1.0]) }
    }
}

impl<T: Into<Self>> Mul<T> for Scalar {
    type Output = Self;

    #[inline]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        self.combine(other, self.value * other.value, [other.value, self.value])
    }
}

impl<T: Into<Self>> Div<T> for Scalar {
    type Output = Self;

    #[inline]
    fn div(self, other: T) -> Self {
        let other = other.into();
        let ratio = self.value / other.value;
        self.combine(other, ratio, [1.0 / other.value, -ratio / other.value])
    }
}

impl Neg for Scalar {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.map(-self.value, -1.0)
    }
}

impl<T: Into<Self>> AddAssign<T> for Scalar {
    #[inline]
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

impl<T: Into<Self>> SubAssign<T> for Scalar {
    #[inline]
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}

impl std::iter::Sum for Scalar {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        let mut sum = Sum::default();
        terms.for_each(|term| sum.add(term, 1.0));
        sum.total()
    }
}

/// A sum that grows in one slot, at half the entries of a chain of additions.
#[derive(Default)]
pub struct Sum(Scalar);

impl Sum {
    #[inline(always)]
    fn grow<const N: usize>(&mut self, value: f64, terms: [(u32, Map); N]) {
        self.0.value += value;
        if terms.iter().any(|term| term.0 != NO_SLOT) {
            TAPE.with_borrow_mut(|tape| {
                if self.0.is_constant() {
                    self.0.slot = tape.allot(1);
                }
                terms.into_iter().for_each(|(from, map)| tape.link(self.0.slot, from, map));
            });
        }
    }

    /// Adds a product.
    #[inline]
    pub fn add(&mut self, first: Scalar, second: impl Into<Scalar>) {
        let second = second.into();
        let terms = [(first.slot, Map::Times(second.value)), (second.slot, Map::Times(first.value))];
        self.grow(first.value * second.value, terms);
    }

    /// Adds a dot product.
    #[inline]
    pub fn add_dot(&mut self, first: Triple, second: Triple) {
        let terms = [(first.slot, Map::Dot(second.value.into())), (second.slot, Map::Dot(first.value.into()))];
        self.grow(first.value.dot(&second.value), terms);
    }

    /// Ends it.
    #[inline(always)]
    pub fn total(self) -> Scalar {
        self.0
    }
}
