//! SubADMM's state for all constraints, and the lists through which subsystems gather from it.

use super::Loading;
use super::couples::CoupleState;
use super::lanes::{self, ContactLanes, WIDTH};
use crate::problem::Kind;
use crate::{Port, Problem, Side, refill};
use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;
use stiction_dynamics::{Force, GeneralInertia, Inertia, Motion, SpatialInertia};

/// The fewest groups of lanes worth handing to another thread.
const LANES_PER_TASK: usize = 128;

/// Lists of sides, each written as 2 · constraint + side, stored end to end.
#[derive(Default)]
struct SideLists {
    starts: Vec<usize>,
    sides: Vec<usize>,
}

impl SideLists {
    /// A counting sort of (list, side), so each list keeps the constraints' order.
    fn fill(&mut self, lists: usize, entries: impl Iterator<Item = (usize, usize)> + Clone) {
        refill(&mut self.starts, lists + 2, 0);
        entries.clone().for_each(|(list, _)| self.starts[list + 2] += 1);
        (2..lists + 2).for_each(|list| self.starts[list] += self.starts[list - 1]);
        self.sides.resize(self.starts[lists + 1], 0);
        for (list, side) in entries {
            self.sides[self.starts[list + 1]] = side;
            self.starts[list + 1] += 1;
        }
    }

    #[inline(always)]
    fn of(&self, list: usize) -> &[usize] {
        &self.sides[self.starts[list]..self.starts[list + 1]]
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RowSide {
    /// β and 1/β.
    pub weight: f64,
    softness: f64,
    /// z.
    slack: f64,
    /// β z + λ.
    pub push: f64,
}

#[derive(Clone, Copy, Default)]
struct RowState {
    sides: [RowSide; 2],
    impulse: f64,
    /// 1/(σ + R).
    step: f64,
}

#[derive(Default)]
pub(crate) struct Constraints {
    contacts: Vec<ContactLanes>,
    rows: Vec<RowState>,
    /// Each term of a sum has a slack of its own, so that its tree's matrix gains only a diagonal. The sum's side has
    /// the totals of their slacks and of their softnesses.
    terms: Vec<RowSide>,
    couples: Vec<CoupleState>,
    /// By port.
    contact_sides: SideLists,
    wrench_sides: SideLists,
    couple_sides: SideLists,
    /// By subsystem. The terms of sums are counted on from the rows' sides.
    joint_sides: SideLists,
    /// The number of sides on each degree of freedom.
    joint_crowding: Vec<f64>,
    /// By port: how many it shares its mass with. Empty if each has its own.
    port_crowding: Vec<f64>,
}

impl Constraints {
    pub fn start(&mut self, problem: &Problem, impulses: &[f64], velocities: &[f64], twists: &[Motion]) {
        let (contact_impulses, row_impulses) = problem.split(impulses);
        refill(&mut self.contacts, problem.contacts.len().div_ceil(WIDTH), ContactLanes::default());
        for (index, (contact, &impulse)) in problem.contacts.iter().zip(contact_impulses).enumerate() {
            self.contacts[index / WIDTH].load(index % WIDTH, contact, impulse, twists);
        }
        self.rows.clear();
        self.rows.extend(problem.rows.iter().zip(row_impulses).map(|(row, &impulse)| {
            let sides = row
                .sides
                .map(|side| RowSide { slack: side.rate(&problem.terms, velocities, twists), ..RowSide::default() });
            RowState { sides, impulse, step: 0.0 }
        }));
        self.terms.clear();
        self.terms.extend(
            problem
                .terms
                .iter()
                .map(|term| RowSide { slack: term.coefficient * velocities[term.dof], ..RowSide::default() }),
        );

        let ports = problem.contacts.iter().flat_map(|contact| contact.ports).enumerate();
        self.contact_sides
            .fill(twists.len(), ports.filter(|&(_, port)| port != Port::GROUND).map(|(side, port)| (port.0, side)));
        self.couples.clear();
        if !problem.couples.is_empty() {
            let couples = problem.couples.iter().zip(problem.of_couples(impulses));
            self.couples.extend(couples.map(|(couple, &impulse)| CoupleState::new(couple, impulse, twists)));
            let ports = problem.couples.iter().flat_map(|couple| couple.ports).enumerate();
            self.couple_sides.fill(twists.len(), ports.map(|(side, port)| (port.0, side)));
        }
        let sides = problem.rows.iter().flat_map(|row| &row.sides).enumerate();
        let wrenches = sides
            .clone()
            .filter_map(|(index, side)| if let Side::Wrench(port, _) = side { Some((port.0, index)) } else { None });
        self.wrench_sides.fill(twists.len(), wrenches);
        let joints =
            sides.filter_map(|(index, side)| if let Side::Joint(dof, _) = side { Some((*dof, index)) } else { None });
        let joints = joints.chain(problem.terms.iter().map(|term| term.dof).zip(2 * problem.rows.len()..));
        self.joint_sides
            .fill(problem.subsystems.len(), joints.clone().map(|(dof, side)| (problem.dof_owners[dof], side)));
        self.port_crowding.clear();
        for subsystem in &problem.subsystems {
            if let Kind::Sparse(block) = &subsystem.kind {
                self.port_crowding.resize(subsystem.ports.start, 1.0);
                self.port_crowding.extend(block.crowding());
            }
        }
        refill(&mut self.joint_crowding, problem.dofs(), 0.0);
        joints.for_each(|(dof, _)| self.joint_crowding[dof] += 1.0);
    }

    /// Gives every side the weight that `rule` asks for.
    pub fn reweigh(&mut self, problem: &Problem, parallel: bool, rule: impl Fn(Loading) -> f64 + Sync) {
        let crowding = |port: usize| {
            (self.contact_sides.of(port).len() + self.wrench_sides.of(port).len()) as f64
                * self.port_crowding.get(port).unwrap_or(&1.0)
        };
        let reweigh =
            |(index, lanes): (usize, &mut ContactLanes)| lanes.reweigh(problem, index * WIDTH, crowding, &rule);
        if parallel && self.contacts.len() >= 2 * LANES_PER_TASK {
            self.contacts.par_iter_mut().with_min_len(LANES_PER_TASK).enumerate().for_each(reweigh);
        } else {
            self.contacts.iter_mut().enumerate().for_each(reweigh);
        }
        for (state, couple) in self.couples.iter_mut().zip(&problem.couples) {
            state.reweigh(couple, crowding, &rule);
        }
        for ((state, row), mobilities) in self.rows.iter_mut().zip(&problem.rows).zip(&problem.row_mobilities) {
            let gap = state.sides[0].slack + state.sides[1].slack + row.bias + row.compliance * state.impulse;
            let weigh = |side: &mut RowSide, shared_mobility: f64| {
                side.weight = rule(Loading {
                    load: state.impulse.abs(),
                    speed: gap.abs(),
                    is_held: row.lower < state.impulse && state.impulse < row.upper,
                    shared_mobility,
                    previous: side.weight,
                    stiffness: 1.0 / row.compliance,
                });
                side.softness = 1.0 / side.weight;
            };
            for ((side, place), &mobility) in state.sides.iter_mut().zip(&row.sides).zip(mobilities) {
                match *place {
                    Side::Joint(dof, _) if mobility > 0.0 => weigh(side, self.joint_crowding[dof] * mobility),
                    Side::Wrench(port, _) if mobility > 0.0 => weigh(side, crowding(port.0) * mobility),
                    Side::Sum(start, end) => {
                        for (own, term) in self.terms[start..end].iter_mut().zip(&problem.terms[start..end]) {
                            weigh(own, self.joint_crowding[term.dof] * term.mobility);
                        }
                        side.softness = self.terms[start..end].iter().map(|own| own.softness).sum();
                    }
                    _ => {}
                }
            }
            state.step = 1.0 / (state.sides[0].softness + state.sides[1].softness + row.compliance);
        }
        self.push(problem);
    }

    /// Calls `visit` with all slacks and impulses, a few at a time, and the weight of each one's square in an energy.
    #[inline(always)]
    pub fn for_each_unknown(&mut self, mut visit: impl FnMut(&mut [f64], &[f64])) {
        self.contacts.iter_mut().for_each(|lanes| lanes.for_each_unknown(&mut visit));
        self.couples.iter_mut().for_each(|couple| couple.for_each_unknown(&mut visit));
        for RowState { sides, impulse, .. } in &mut self.rows {
            visit(std::slice::from_mut(impulse), &[sides[0].softness + sides[1].softness]);
        }
        for side in self.rows.iter_mut().flat_map(|row| &mut row.sides).chain(&mut self.terms) {
            visit(std::slice::from_mut(&mut side.slack), &[side.weight]);
        }
    }

    /// Brings each β z + λ up to date.
    pub fn push(&mut self, problem: &Problem) {
        lanes::push(&mut self.contacts);
        for (RowState { sides, impulse, .. }, row) in self.rows.iter_mut().zip(&problem.rows) {
            let push = |side: &mut RowSide| side.push = side.weight * side.slack + *impulse;
            sides.iter_mut().for_each(push);
            for place in row.sides {
                if let Side::Sum(start, end) = place {
                    self.terms[start..end].iter_mut().for_each(push);
                }
            }
        }
    }

    /// The constraint half of an iteration.
    pub fn project(
        &mut self,
        problem: &Problem,
        velocities: &[f64],
        twists: &[Motion],
        relaxation: f64,
        parallel: bool,
    ) {
        if parallel && self.contacts.len() >= 2 * LANES_PER_TASK {
            self.contacts.par_chunks_mut(LANES_PER_TASK).for_each(|chunk| lanes::project(chunk, twists, relaxation));
        } else {
            lanes::project(&mut self.contacts, twists, relaxation);
        }
        for (state, couple) in self.couples.iter_mut().zip(&problem.couples) {
            let load = couple.contacts.clone().map(|index| self.contacts[index / WIDTH].pressure(index % WIDTH)).sum();
            state.project(couple, load, twists, relaxation);
        }
        for (state, row) in self.rows.iter_mut().zip(&problem.rows) {
            let mut y = -row.bias;
            for (side, place) in state.sides.iter_mut().zip(&row.sides) {
                side.slack += relaxation * (place.rate(&problem.terms, velocities, twists) - side.slack);
                y += side.softness * state.impulse - side.slack;
            }
            let impulse = row.clamp(y * state.step);
            let shift = |side: &mut RowSide| {
                side.slack += (impulse - state.impulse) * side.softness;
                side.push = side.weight * side.slack + impulse;
            };
            for (side, place) in state.sides.iter_mut().zip(&row.sides) {
                shift(side);
                if let Side::Sum(start, end) = *place {
                    for (own, term) in self.terms[start..end].iter_mut().zip(&problem.terms[start..end]) {
                        own.slack += relaxation * (term.coefficient * velocities[term.dof] - own.slack);
                        shift(own);
                    }
                }
            }
            state.impulse = impulse;
        }
    }

    pub fn write_impulses(&self, problem: &Problem, impulses: &mut [f64]) {
        let (contact_impulses, row_impulses) = problem.split_mut(impulses);
        for (index, (impulse, contact)) in contact_impulses.iter_mut().zip(&problem.contacts).enumerate() {
            *impulse = contact.frame.tr_mul(&self.contacts[index / WIDTH].impulse(index % WIDTH)).into();
        }
        row_impulses.iter_mut().zip(&self.rows).for_each(|(impulse, state)| *impulse = state.impulse);
        let couple_impulses = problem.split_couples(impulses).1;
        couple_impulses.iter_mut().zip(&self.couples).for_each(|(impulse, state)| *impulse = state.impulse.into());
    }

    /// Each couple on a port, and its side there.
    #[inline(always)]
    fn couple_sides(&self, port: usize) -> impl Iterator<Item = (usize, usize)> {
        let sides = if self.couples.is_empty() { &[] } else { self.couple_sides.of(port) };
        sides.iter().map(|side| (side / 2, side % 2))
    }

    /// Each contact side on a port, as its lanes and its place in them.
    #[inline(always)]
    fn contact_sides(&self, port: usize) -> impl Iterator<Item = (&lanes::SideLanes, usize)> {
        self.contact_sides
            .of(port)
            .iter()
            .map(|&side| (&self.contacts[side / 2 / WIDTH].sides[side % 2], side / 2 % WIDTH))
    }

    #[inline(always)]
    fn for_each_wrench_side(&self, problem: &Problem, port: usize, mut visit: impl FnMut(&Force, &RowSide)) {
        for &side in self.wrench_sides.of(port) {
            if let Side::Wrench(_, wrench) = &problem.rows[side / 2].sides[side % 2] {
                visit(wrench, &self.rows[side / 2].sides[side % 2]);
            }
        }
    }

    /// Calls `visit` with the degree of freedom, coefficient and state of a subsystem's joint sides.
    #[inline(always)]
    pub fn for_each_joint_side(
        &self,
        problem: &Problem,
        subsystem: usize,
        mut visit: impl FnMut(usize, f64, &RowSide),
    ) {
        for &side in self.joint_sides.of(subsystem) {
            if let Some(term) = side.checked_sub(2 * problem.rows.len()) {
                visit(problem.terms[term].dof, problem.terms[term].coefficient, &self.terms[term]);
            } else if let Side::Joint(dof, coefficient) = problem.rows[side / 2].sides[side % 2] {
                visit(dof, coefficient, &self.rows[side / 2].sides[side % 2]);
            }
        }
    }

    /// A port's inertia with Σ β JᵀJ of its sides.
    #[inline]
    pub fn weighted_inertia(&self, problem: &Problem, port: usize) -> GeneralInertia {
        let mut rigid = problem.inertias[port];
        for (weight, arm) in self.contact_sides(port).map(|(side, lane)| side.point_mass(lane)) {
            rigid += Inertia::new(weight, arm, Matrix3::zeros());
        }
        for (index, side) in self.couple_sides(port) {
            let moment = self.couples[index].inertia(&problem.couples[index], side);
            rigid += Inertia::new(0.0, Vector3::zeros(), Matrix3::from_diagonal_element(moment));
        }
        let mut inertia = rigid.general();
        self.for_each_wrench_side(problem, port, |wrench, side| inertia.add_outer(side.weight, wrench));
        inertia
    }

    /// Σ Jᵀ(β z + λ) of a port's sides.
    #[inline(always)]
    pub fn wrench(&self, problem: &Problem, port: usize) -> Force {
        let mut sum = self.contact_sides(port).fold(Force::ZERO, |sum, (side, lane)| sum + side.wrench(lane));
        self.for_each_wrench_side(problem, port, |wrench, side| sum += *wrench * side.push);
        for (index, side) in self.couple_sides(port) {
            sum.angular += self.couples[index].torque(&problem.couples[index], side);
        }
        sum
    }
}
