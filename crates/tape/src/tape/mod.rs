//! The thread's tape, and the ways to write on it.

pub(crate) mod constrained;

use crate::numbers::NO_SLOT;
use crate::{DerivativeFlags, Scalar, Triple, Vector};
use constrained::Constrained;
use nalgebra::DMatrix;
use std::cell::RefCell;

const FIRST_SLOT: u32 = 3;

/// How the change at one place adds to that at another.
#[derive(Clone, Copy)]
pub(crate) enum Map {
    /// A number times a number, and a vector times a number.
    Times(f64),
    Scale(f64),
    /// This vector crossed with a vector; its product with a vector; and this vector times a number.
    Cross([f64; 3]),
    Dot([f64; 3]),
    Along([f64; 3]),
    /// The same number, in all sweeps but those for contradictions.
    Lenient,
    /// Nothing but these flags, if any of so many slots has a cotangent.
    Flag(u32, DerivativeFlags),
    /// The call of this number.
    Call(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub to: u32,
    pub from: u32,
    pub map: Map,
}

/// Many numbers as a function of many, whose derivative is worked out only if a cotangent reaches it.
pub trait Function {
    /// With a row for each output.
    fn jacobian(&self) -> DMatrix<f64>;

    /// The product of `weights` and that.
    fn gradient(&self, weights: &[f64]) -> Vec<f64>;
}

pub(crate) enum Rule {
    /// With its Jacobian, once a sweep has needed that.
    Function(Box<dyn Function>, Option<DMatrix<f64>>),
    Constrained(Box<Constrained>),
}

pub(crate) struct Call {
    pub inputs: Vec<u32>,
    pub outputs: usize,
    pub rule: Rule,
}

pub(crate) struct Tape {
    pub edges: Vec<Edge>,
    pub calls: Vec<Call>,
    pub slots: u32,
}

thread_local! {
    pub(crate) static TAPE: RefCell<Tape> = const { RefCell::new(Tape { edges: Vec::new(), calls: Vec::new(), slots: FIRST_SLOT }) };
}

impl Tape {
    #[inline(always)]
    pub fn allot(&mut self, width: usize) -> u32 {
        self.slots += width as u32;
        self.slots - width as u32
    }

    #[inline(always)]
    pub fn link(&mut self, to: u32, from: u32, map: Map) {
        if from != NO_SLOT {
            self.edges.push(Edge { to, from, map });
        }
    }
}

/// Empties this thread's tape. No value from before may be used afterwards.
pub fn clear() {
    TAPE.with_borrow_mut(|tape| {
        tape.edges.clear();
        tape.calls.clear();
        tape.slots = FIRST_SLOT;
    });
}

/// The slot of a result of some `width`, whose change is the sum of these maps of other slots'.
#[inline(always)]
pub(crate) fn record<const N: usize>(width: usize, terms: [(u32, Map); N]) -> u32 {
    if terms.iter().all(|term| term.0 == NO_SLOT) {
        return NO_SLOT;
    }
    TAPE.with_borrow_mut(|tape| {
        let to = tape.allot(width);
        terms.into_iter().for_each(|(from, map)| tape.link(to, from, map));
        to
    })
}

/// The slot of a copy that raises `flags` when a cotangent reaches it.
pub(crate) fn flagged(width: usize, from: u32, flags: DerivativeFlags) -> u32 {
    if flags.is_trusted() {
        return from;
    }
    TAPE.with_borrow_mut(|tape| {
        let to = tape.allot(width);
        tape.link(to, from, if width == 1 { Map::Times(1.0) } else { Map::Scale(1.0) });
        tape.link(to, to, Map::Flag(width as u32, flags));
        to
    })
}

pub(crate) fn enter(inputs: Vec<u32>, values: impl ExactSizeIterator<Item = f64>, rule: Rule) -> Vec<Scalar> {
    TAPE.with_borrow_mut(|tape| {
        let first = tape.allot(values.len());
        tape.link(first, first, Map::Call(tape.calls.len()));
        tape.calls.push(Call { inputs, outputs: values.len(), rule });
        values.zip(first..).map(|(value, slot)| Scalar { value, slot }).collect()
    })
}

/// The `values` of a function of `inputs`.
pub fn call<'a>(
    inputs: impl IntoIterator<Item = &'a Scalar>,
    values: &[f64],
    function: impl Function + 'static,
) -> Vec<Scalar> {
    let slots = inputs.into_iter().map(|input| input.slot).collect();
    enter(slots, values.iter().copied(), Rule::Function(Box::new(function), None))
}

/// Numbers in which a derivative is wanted. The default has no slots, and gives constants.
#[derive(Clone, Copy, Default)]
pub struct Inputs {
    first: u32,
}

impl Inputs {
    /// So many.
    pub fn new(count: usize) -> Self {
        Self { first: TAPE.with_borrow_mut(|tape| tape.allot(count)) }
    }

    #[inline(always)]
    pub(crate) fn slot(&self, index: usize) -> u32 {
        if self.first == NO_SLOT { NO_SLOT } else { self.first + index as u32 }
    }

    /// A `value` that changes as one of them does.
    #[inline(always)]
    pub fn scalar(&self, index: usize, value: f64) -> Scalar {
        Scalar { value, slot: self.slot(index) }
    }

    /// The same for three, from `index` on.
    #[inline(always)]
    pub fn triple(&self, index: usize, value: Vector) -> Triple {
        Triple { value, slot: self.slot(index) }
    }
}
