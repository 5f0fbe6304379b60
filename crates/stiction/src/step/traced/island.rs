//! An [island's solve](crate::step::island) on the tape: its equations at the answer, with each constraint's mode frozen.

use super::inertial::Mass;
use super::linkage::Term;
use super::{Draft, ROUNDING, Solved, View};
use crate::step::island::Island;
use crate::step::rows::RowOwner;
use nalgebra::DMatrix;
use std::rc::Rc;
use stiction_collision::Tracing;
use stiction_tape::{Constrained, DerivativeFlags, Grip, Scalar, Sum};

/// The most degrees of freedom of an island whose derivative is taken. Its matrix is dense.
pub(crate) const MAX_ISLAND_DOFS: usize = 1200;
/// A velocity counts as zero below this many times the solver's tolerance, and below this speed in any case.
const SLACK: f64 = 10.0;
const LEAST_SLACK: f64 = 1e-10;

/// As the solver's, with w = J u + e + R λ.
pub(super) struct Row {
    /// Among the model's velocities.
    pub terms: Vec<Term>,
    pub bias: Scalar,
    pub compliance: Scalar,
    /// Only their changes count.
    pub bounds: [Scalar; 2],
}

impl Row {
    /// Rigid, and with bounds that do not change.
    pub fn new(terms: Vec<Term>, bias: Scalar) -> Self {
        Self { terms, bias, compliance: Scalar::default(), bounds: Default::default() }
    }
}

/// One island's, in the making.
pub(super) struct Equations<'a> {
    pub system: Constrained,
    /// r, by the island's degree of freedom.
    pub residuals: Vec<Sum>,
    /// The first of the model's velocities of each of its mechanisms, and the place of that in the island.
    places: &'a [(usize, usize)],
    pub slack: f64,
}

impl Equations<'_> {
    /// The place of one of the model's velocities.
    pub fn place(&self, dof: usize) -> usize {
        let (first, place) = self.places[self.places.partition_point(|own| own.0 <= dof) - 1];
        place + dof - first
    }

    /// Notes a law that should hold, and by how much it does not.
    pub fn require(&mut self, error: f64) {
        self.system.flags.not_covered |= error.abs() > self.slack.max(ROUNDING) || error.is_nan();
    }

    /// Returns the number of its line, or else its impulse.
    fn add_row(&mut self, row: &Row, bounds: [f64; 2], impulse: f64, velocities: &[f64]) -> Result<usize, Scalar> {
        let entries =
            Vec::from_iter(row.terms.iter().map(|&(dof, factor)| (self.place(dof), factor.value, factor.value)));
        let mut rate = Sum::default();
        row.terms.iter().for_each(|&(dof, factor)| rate.add(factor, velocities[dof]));
        rate.add(row.bias, 1.0);
        rate.add(row.compliance, impulse);
        let rate = rate.total();

        let give = self.system.mobility(entries.iter().map(|entry| (entry.0, entry.1))) + row.compliance.value;
        let rooms = [impulse - bounds[0], bounds[1] - impulse].map(|room| room * give);
        let is_held = rate.value.abs() <= self.slack;
        let side = usize::from(if is_held { rooms[1] < rooms[0] } else { rate.value < 0.0 });
        let is_inside = rooms[side] > self.slack;
        let force = if is_inside { impulse.into() } else { row.bounds[side].at(impulse) };
        entries.iter().zip(&row.terms).for_each(|(entry, term)| self.residuals[entry.0].add(term.1, force));

        if is_inside {
            self.require(rate.value);
        }
        if is_inside || (is_held && bounds[0] < bounds[1]) {
            let grip = if is_inside { Grip::Firm } else { Grip::Idle };
            let line = self.system.add_line(entries.into_iter(), row.compliance.value, (rate, impulse), grip);
            return line.filter(|_| is_inside).ok_or(force);
        }
        Err(force)
    }
}

impl Draft {
    /// Adds a mechanism's own terms to r, and returns its A.
    fn add_mechanism(&self, view: View<'_>, index: usize, residuals: &mut [Sum]) -> Rc<Mass> {
        let View { model, free, solve, .. } = view;
        let mechanism = &model.mechanisms[index];
        let solved = &solve.velocities;
        let mut diagonal = Vec::with_capacity(residuals.len());
        for ((dof, force), residual) in
            mechanism.dofs.clone().zip(self.inertial_forces(view, index)).zip(&mut *residuals)
        {
            residual.add(force, -free.kicks[index]);
            residual.add(self.free.impulses[dof], 1.0);
            residual.add(self.free.resistances[dof], -solved[dof]);
            if model.armatures[dof] > 0.0 {
                residual.add(self.free.velocities[dof] - solved[dof], model.armatures[dof]);
            }
            diagonal.push(self.free.resistances[dof] + model.armatures[dof]);
        }

        // Drives and servos that are far from their bounds are part of A.
        let drives = mechanism.joints.clone().filter(|&joint| !solve.joints.in_play[joint].effort);
        let drives = drives
            .map(|joint| (model.joints[joint].dof, 1.0, self.drives[joint].impulse, self.drives[joint].resistance));
        let servos = mechanism
            .transmissions
            .iter()
            .filter(|&&own| solve.transmissions.is_folded(own))
            .map(|&own| &self.transmissions[own]);
        let servos = servos.map(|law| (law.terms[0].0, law.terms[0].1.value, law.impulse, law.resistance));
        for (dof, gear, impulse, resistance) in drives.chain(servos) {
            let own = dof - mechanism.dofs.start;
            residuals[own].add(impulse, gear);
            residuals[own].add(resistance, -gear * gear * solved[dof]);
            diagonal[own] = diagonal[own].add_scaled(resistance, gear * gear);
        }
        Mass::new(&self.now[index], diagonal)
    }

    fn row_of(&self, view: View<'_>, island: &Island, place: usize) -> Option<Row> {
        let owner = island.rows[place];
        let row = &island.problem.rows()[place];
        match owner {
            RowOwner::Joint(joint, kind) => self.joint_row(
                view,
                joint,
                kind,
                island.rows[..place].iter().rev().take_while(|&&other| other == owner).count(),
            ),
            RowOwner::Limiter(joint) => {
                Some(Row::new(vec![(view.model.joints[joint].dof, 1.0.into())], row.bias.into()))
            }
            RowOwner::Task(task, axis) => Some(self.task_row(view, task, axis)),
            RowOwner::Transmission(own, kind) => Some(self.transmission_row(view, own, kind)),
            RowOwner::Connection(own, row) => Some(self.connection_row(view, own, row)),
        }
    }

    /// Puts the solved velocities of an island's `mechanisms` on the tape.
    pub(super) fn solve_island(&mut self, view: View<'_>, mechanisms: &[usize], tracing: &mut Tracing<'_>) {
        let View { model, solve, .. } = view;
        let dofs = || mechanisms.iter().flat_map(|&index| model.mechanisms[index].dofs.clone());
        let size = dofs().count();
        let finding = &solve.findings[mechanisms[0]];
        let flags = DerivativeFlags::UNCONVERGED.when(finding.ran_away || !finding.report.converged());
        if finding.ran_away
            || size > MAX_ISLAND_DOFS
            || mechanisms.iter().any(|&index| model.mechanisms[index].flexible.is_some())
        {
            let unknown = Scalar::default().flagged(flags | DerivativeFlags::NOT_COVERED);
            dofs().for_each(|dof| self.velocities[dof] = unknown.at(solve.velocities[dof]));
            return mechanisms.iter().for_each(|&index| self.solved[index] = Solved::default());
        }

        let mut matrix = DMatrix::zeros(size, size);
        let mut places = Vec::with_capacity(mechanisms.len());
        let mut residuals = Vec::from_iter(dofs().map(|_| Sum::default()));
        let mut first = 0;
        for &index in mechanisms {
            let own = &model.mechanisms[index];
            let mass = self.add_mechanism(view, index, &mut residuals[first..first + own.dofs.len()]);
            let block = stiction_dynamics::to_dense(own.tree.topology(), &mass.matrix());
            matrix.view_mut((first, first), block.shape()).copy_from(&block);
            self.solved[index].mass = Some(mass);
            places.push((own.dofs.start, first));
            first += own.dofs.len();
        }
        let diagonal = matrix.diagonal();
        let slack = (SLACK * finding.report.tolerance.max(finding.report.residual)).max(LEAST_SLACK);
        let mut equations = Equations { system: Constrained::new(matrix), residuals, places: &places, slack };
        equations.system.flags = flags;

        // A body that flies alone has no problem.
        let mut impulses = Vec::new();
        if let Some(island) = solve.bench.shelf.get(mechanisms[0]) {
            equations.system.flags.not_covered |= !island.shove.is_empty();
            self.add_contacts(view, island, tracing, &mut equations);
            let solved = &island.solution.impulses[3 * island.contacts.len()..];
            for (place, (own, &impulse)) in island.problem.rows().iter().zip(solved).enumerate() {
                let Some(row) = self.row_of(view, island, place) else {
                    equations.system.flags.not_covered = true;
                    continue;
                };
                impulses.push((
                    island.rows[place],
                    equations.add_row(&row, [own.lower, own.upper], impulse, &solve.velocities),
                ));
            }
        }

        let residuals = Vec::from_iter(std::mem::take(&mut equations.residuals).into_iter().map(Sum::total));
        residuals.iter().zip(&diagonal).for_each(|(residual, mass)| equations.require(residual.value / mass));
        let answer = equations.system.solve(&residuals, &Vec::from_iter(dofs().map(|dof| solve.velocities[dof])));
        dofs().zip(&answer).for_each(|(dof, &velocity)| self.velocities[dof] = velocity);
        for &index in mechanisms.iter().filter(|&&index| !model.mechanisms[index].tasks.is_empty()) {
            let impulse = |own: &Result<usize, Scalar>| own.map_or_else(|bound| bound, |line| answer[size + line]);
            self.solved[index].impulses = impulses.iter().map(|(owner, own)| (*owner, impulse(own))).collect();
        }
    }
}
