//! ADMM without the body split: A + β JᵀJ is assembled in joint space, by CANAL's Hessian.
//!
//! Each constraint has one slack, which couples its subsystems (eq. 28); or one for each subsystem that it acts on, which
//! leaves the matrix block diagonal. Either way the slacks are the constraints of a copy of the problem.

use super::super::fill;
use super::super::laws::Laws;
use super::admm::Split;
use crate::blocks::block::Block;
use crate::hessian::Hessian;
use crate::operators::PortBuffers;
use crate::{Law, Port, Problem, Side, Solution, add_scaled};

pub(super) struct Copies {
    copy: Problem,
    /// For each of the copy's components, the original's.
    owners: Vec<usize>,
    /// For each of the original's components, its number of slacks.
    counts: Vec<f64>,
    laws: Laws,
    biases: Vec<f64>,
    momentum: Vec<f64>,
    hessian: Hessian,
    is_factored: bool,
    penalty: f64,
    /// 1/(count/β + R).
    steps: Vec<f64>,
    ports: PortBuffers,
    velocities: Vec<f64>,
    impulses: Vec<f64>,
    next: Vec<f64>,
    /// z, and β z + λ.
    slacks: Vec<f64>,
    pushes: Vec<f64>,
}

/// The problem with each constraint between two subsystems cut into its sides, and the owners of its components.
fn cut(problem: &Problem, by_subsystem: bool) -> (Problem, Vec<usize>) {
    let mut copy = problem.clone();
    let mut owners = Vec::new();
    let port_owner = |port: Port| (port != Port::GROUND).then(|| problem.port_owners[port.0]);
    // For each slack, the side that it leaves out.
    let omissions = |subsystems: [Option<usize>; 2]| match subsystems {
        [Some(first), Some(second)] if by_subsystem && first != second => &[Some(1), Some(0)][..],
        _ => &[None],
    };
    copy.contacts.clear();
    let mut first = 0;
    for pair in problem.contacts.chunk_by(|first, second| first.ports == second.ports) {
        for &omitted in omissions(pair[0].ports.map(port_owner)) {
            owners.extend(3 * first..3 * (first + pair.len()));
            copy.contacts.extend(pair.iter().map(|&(mut contact)| {
                omitted.into_iter().for_each(|side: usize| contact.ports[side] = Port::GROUND);
                contact
            }));
        }
        first += pair.len();
    }
    copy.rows.clear();
    let side_owner = |side: Side| match side {
        Side::Ground => None,
        Side::Joint(dof, _) => Some(problem.dof_owners[dof]),
        Side::Wrench(port, _) => port_owner(port),
        Side::Sum(start, _) => Some(problem.dof_owners[problem.terms[start].dof]),
    };
    for (index, row) in (3 * first..).zip(&problem.rows) {
        for &omitted in omissions(row.sides.map(side_owner)) {
            let mut row = *row;
            omitted.into_iter().for_each(|side| row.sides[side] = Side::Ground);
            owners.push(index);
            copy.rows.push(row);
        }
    }
    (copy, owners)
}

impl Copies {
    pub fn new(problem: &Problem, by_subsystem: bool, start: &Solution) -> Self {
        let (copy, owners) = cut(problem, by_subsystem);
        let zeros = vec![0.0; problem.components()];
        let mut counts = zeros.clone();
        let mut slacks = vec![0.0; owners.len()];
        owners.iter().for_each(|&owner| counts[owner] += 1.0);
        let (mut hessian, mut ports) = (Hessian::default(), PortBuffers::default());
        hessian.prepare(&copy);
        copy.apply_jacobian(&start.velocities, &mut ports, &mut slacks);
        Self {
            copy,
            owners,
            counts,
            laws: Laws::of_problem(problem),
            biases: problem.biases(),
            momentum: problem.momentum(),
            hessian,
            is_factored: false,
            penalty: 1.0,
            steps: zeros.clone(),
            ports,
            velocities: start.velocities.clone(),
            impulses: start.impulses.clone(),
            next: zeros,
            pushes: slacks.clone(),
            slacks,
        }
    }
}

impl Split for Copies {
    fn set_penalty(&mut self, _: &Problem, penalty: f64) {
        let weight = Block::from_rows([[penalty, 0.0, 0.0], [0.0, penalty, 0.0], [0.0, 0.0, penalty]]);
        self.hessian.weights.contacts.fill(weight);
        self.hessian.weights.rows.fill(penalty);
        (self.penalty, self.is_factored) = (penalty, self.hessian.factorize(true));
        fill(&mut self.steps, |i| 1.0 / (self.counts[i] / penalty + self.laws.compliances[i]));
    }

    fn iterate(&mut self, _: &Problem) -> bool {
        if !self.is_factored {
            return false;
        }
        let Self { copy, owners, slacks, impulses, next, ports, velocities, .. } = self;
        let softness = 1.0 / self.penalty;
        fill(&mut self.pushes, |i| self.penalty * slacks[i] + impulses[owners[i]]);
        copy.apply_transpose(&self.pushes, ports, velocities);
        add_scaled(velocities, 1.0, &self.momentum);
        self.hessian.solve(velocities);
        copy.apply_jacobian(velocities, ports, slacks);

        fill(next, |i| self.counts[i] * softness * impulses[i] - self.biases[i]);
        owners.iter().zip(&*slacks).for_each(|(&owner, rate)| next[owner] -= rate);
        next.iter_mut().zip(&self.steps).for_each(|(next, step)| *next *= step);
        self.laws.enforce(Law::Exact, next);
        slacks
            .iter_mut()
            .zip(&*owners)
            .for_each(|(slack, &owner)| *slack += (next[owner] - impulses[owner]) * softness);
        std::mem::swap(impulses, next);
        true
    }

    fn velocities(&self) -> &[f64] {
        &self.velocities
    }

    fn write_impulses(&self, _: &Problem, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.impulses);
    }
}
