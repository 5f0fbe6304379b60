//! The sweep back over a tape.

use crate::numbers::add_scaled;
use crate::tape::{Call, Edge, Map, Rule, TAPE, Tape};
use crate::{DerivativeFlags, Inputs, Scalar};
use fearless_simd::{Level, dispatch};

/// For each slot of the thread's tape, `W` cotangents at once.
#[derive(Default)]
pub struct Adjoints<const W: usize>(Vec<[f64; W]>);

#[inline(always)]
fn are_zero<const W: usize>(slots: &[[f64; W]]) -> bool {
    slots.as_flattened().iter().all(|&value| value == 0.0)
}

/// So many slots of an operand and of a result. A sum's slot may come before those of its terms.
#[inline(always)]
fn apart<const W: usize, const FROM: usize, const TO: usize>(
    slots: &mut [[f64; W]],
    from: usize,
    to: usize,
) -> (&mut [[f64; W]; FROM], &[[f64; W]; TO]) {
    let [operand, result] =
        slots.get_disjoint_mut([from..from + FROM, to..to + TO]).expect("a result has slots of its own");
    (operand.first_chunk_mut().expect("it has that length"), result.first_chunk().expect("it has that length"))
}

impl<const W: usize> Adjoints<W> {
    /// Makes all zero.
    pub fn reset(&mut self) {
        self.0.clear();
        self.0.resize(TAPE.with_borrow(|tape| tape.slots as usize), [0.0; W]);
    }

    /// Gives a result a cotangent in one lane.
    pub fn add(&mut self, result: Scalar, lane: usize, cotangent: f64) {
        if !result.is_constant() {
            self.0[result.slot as usize][lane] += cotangent;
        }
    }

    /// An input's cotangents, after a sweep.
    #[inline]
    pub fn of(&self, inputs: &Inputs, index: usize) -> [f64; W] {
        let input = inputs.scalar(index, 0.0);
        if input.is_constant() { [0.0; W] } else { self.0[input.slot as usize] }
    }

    /// Carries the cotangents back to the inputs. Returns the flags that they passed.
    pub fn sweep(&mut self) -> DerivativeFlags {
        self.sweep_with(1.0)
    }

    /// `lenient` is the factor of the edges that are.
    fn sweep_with(&mut self, lenient: f64) -> DerivativeFlags {
        TAPE.with_borrow_mut(|tape| dispatch!(Level::new(), _simd => self.sweep_over(tape, lenient)))
    }

    #[inline(always)]
    fn sweep_over(&mut self, tape: &mut Tape, lenient: f64) -> DerivativeFlags {
        let slots = &mut self.0[..];
        let mut flags = DerivativeFlags::NONE;
        for &Edge { to, from, map } in tape.edges.iter().rev() {
            let (to, from) = (to as usize, from as usize);
            match map {
                Map::Times(factor) => {
                    let ([sum], [own]) = apart(slots, from, to);
                    add_scaled(sum, factor, own);
                }
                Map::Lenient => {
                    let ([sum], [own]) = apart(slots, from, to);
                    add_scaled(sum, lenient, own);
                }
                Map::Scale(factor) => {
                    let (sum, own) = apart::<W, 3, 3>(slots, from, to);
                    for axis in 0..3 {
                        add_scaled(&mut sum[axis], factor, &own[axis]);
                    }
                }
                Map::Cross(vector) => {
                    let (sum, own) = apart::<W, 3, 3>(slots, from, to);
                    for lane in 0..W {
                        let [x, y, z] = [own[0][lane], own[1][lane], own[2][lane]];
                        sum[0][lane] += vector[2] * y - vector[1] * z;
                        sum[1][lane] += vector[0] * z - vector[2] * x;
                        sum[2][lane] += vector[1] * x - vector[0] * y;
                    }
                }
                Map::Dot(vector) => {
                    let (sum, [own]) = apart::<W, 3, 1>(slots, from, to);
                    for axis in 0..3 {
                        add_scaled(&mut sum[axis], vector[axis], own);
                    }
                }
                Map::Along(vector) => {
                    let ([sum], own) = apart::<W, 1, 3>(slots, from, to);
                    for lane in 0..W {
                        sum[lane] += vector[0] * own[0][lane] + vector[1] * own[1][lane] + vector[2] * own[2][lane];
                    }
                }
                Map::Flag(width, own) => flags |= own.when(!are_zero(&slots[to..to + width as usize])),
                Map::Call(number) => flags |= tape.calls[number].pull(to, slots),
            }
        }
        flags
    }
}

impl Adjoints<1> {
    /// After a sweep: whether it met redundant constraints. If so, the inputs' cotangents become the rates (m/s) at which
    /// they make those contradict each other.
    pub fn sweep_contradictions(&mut self) -> bool {
        let seeds = TAPE.with_borrow(|tape| {
            let of = |call: &'_ Call| match &call.rule {
                Rule::Constrained(system) => Vec::from_iter(system.redundancy().into_iter().flatten()),
                Rule::Function(..) => Vec::new(),
            };
            Vec::from_iter(tape.calls.iter().flat_map(of))
        });
        if !seeds.is_empty() {
            self.reset();
            seeds.iter().for_each(|&(error, weight)| self.add(error, 0, weight));
            self.sweep_with(0.0);
        }
        !seeds.is_empty()
    }
}

impl Call {
    /// Its outputs start at the slot `first`.
    #[inline(always)]
    fn pull<const W: usize>(&mut self, first: usize, slots: &mut [[f64; W]]) -> DerivativeFlags {
        let (earlier, outputs) = slots.split_at_mut(first);
        let outputs = &outputs[..self.outputs];
        if are_zero(outputs) {
            return DerivativeFlags::NONE;
        }
        let inputs = self.inputs.iter().map(|&slot| slot as usize);
        match &mut self.rule {
            Rule::Constrained(system) => {
                let (pulled, flags) = system.pull(outputs);
                for (slot, own) in inputs.zip(&pulled) {
                    add_scaled(&mut earlier[slot], 1.0, own);
                }
                return flags;
            }
            Rule::Function(function, _) if W == 1 => {
                inputs.zip(function.gradient(outputs.as_flattened())).for_each(|(slot, own)| earlier[slot][0] += own);
            }
            Rule::Function(function, jacobian) => {
                let jacobian = jacobian.get_or_insert_with(|| function.jacobian());
                for (slot, column) in inputs.zip(jacobian.as_slice().chunks_exact(self.outputs)) {
                    let mut sum = earlier[slot];
                    for (&entry, own) in column.iter().zip(outputs) {
                        if entry != 0.0 {
                            add_scaled(&mut sum, entry, own);
                        }
                    }
                    earlier[slot] = sum;
                }
            }
        }
        DerivativeFlags::NONE
    }
}
