//! One island as a contact problem. It keeps that, and its solution, until it is solved again.

pub(super) mod separate;

use super::islands::{CONTACTS_PER_TASK, Extent, Finding};
use super::rows::skins::{self, skin_row};
use super::rows::{Pass, RowOwner, contact_row};
use super::tolerances::RUNAWAY;
use crate::{Motion, SolverSettings, Vector};
use rayon::prelude::*;
use separate::Separation;
use std::ops::ControlFlow;
use std::time::Instant;
use stiction_solver as solver;
use stiction_solver::{
    Bouncer, Gauge, Handle, Impacts, Law, Measure, Problem, Report, Row, Solution, Solver, TreeTerms,
};

/// A settled island may keep an error of 0.2 nm a second, which in an hour would be creep. So it has to settle
/// anew at every step of this many.
const SETTLED_STEPS: u64 = 512;

#[derive(Default)]
pub(crate) struct Island {
    /// Its place among the pass's islands.
    pub number: usize,
    /// How many its shelf had made before it.
    pub serial: usize,
    /// The trial whose masses its problem has.
    trial: u64,
    pub finding: Finding,
    pub problem: Problem,
    pub solution: Solution,
    /// Each of its mechanisms, and where that lies in the problem.
    pub handles: Vec<(usize, Handle)>,
    /// What the problem's contacts and rows stand for: first rigid contacts, then those on skins. A contact along
    /// whose normal nothing can move is left out.
    pub contacts: Vec<usize>,
    pub skin_contacts: Vec<usize>,
    pub rows: Vec<RowOwner>,
    /// Springs that pull where nothing can move. They need no solve, but a sensor feels them.
    pub idle_rows: Vec<(RowOwner, f64)>,
    /// Each contact's impulse as a state holds it: in world axes, with its bounces, and for a whole step.
    pub impulses: Vec<Vector>,
    /// The same for each rigid contact's couple. It is empty if the model has none.
    pub couples: Vec<Vector>,
    /// The velocities that only the positions get, to undo overlap. It is empty if there is none.
    pub shove: Vec<f64>,
    /// If they were asked for: the impulses that it started from, and the residual then and after each iteration.
    pub start: Vec<f64>,
    pub residuals: Vec<f64>,
}

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Worker {
    pub solver: Solver,
    pub separation: Separation,
    /// For one value of each of the problem's components.
    pub components: Vec<f64>,
    /// The island's velocities before the sub-step.
    pub before: Vec<f64>,
    impacts: Impacts,
    bouncers: Vec<Bouncer>,
    /// By mechanism; only the present island's are valid.
    handles: Vec<Handle>,
    /// One mechanism's terms, with those of its drives.
    impulses: Vec<f64>,
    diagonal: Vec<f64>,
}

impl Island {
    pub fn solve(&mut self, pass: &Pass<'_>, worker: &mut Worker) {
        let extent = &pass.islands.list[self.number];
        self.finding = Finding::default();
        if self.pose(pass, extent, worker).is_err() {
            self.finding.ran_away = true;
            return;
        }
        let mut settings = pass.settings;
        settings.budget = pass.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let nature = worker.solver.nature(&self.problem, &settings, &self.solution);
        (self.finding.is_exact, self.finding.is_heap) = (nature.is_exact, nature.is_heap);
        let mut overlaps = self.prepare_separation(pass, worker);
        self.bounce(pass, worker, &settings);

        self.solution.settled = !pass.state.steps.is_multiple_of(SETTLED_STEPS)
            && self.handles.iter().all(|&(mechanism, _)| pass.state.settled[mechanism]);
        if pass.inspection.problem {
            self.start.clone_from(&self.solution.impulses);
        }
        let mut report = self.run_solver(pass, worker, &settings);
        let is_launched = report.converged() && self.withdraw_pushes(pass, worker);
        overlaps |= is_launched;
        self.finding.is_eased = self.is_jammed(&report) && self.ease(pass, worker);
        if is_launched || self.finding.is_eased {
            let wasted = std::mem::replace(&mut report, self.run_solver(pass, worker, &settings));
            report.iterations += wasted.iterations;
            report.factorizations += wasted.factorizations;
        }
        if !worker.bouncers.is_empty() {
            report.iterations += worker.impacts.iterations;
            report.factorizations += worker.impacts.factorizations;
        }
        (self.finding.report, self.finding.is_settled) = (report, self.solution.settled);
        self.finding.ran_away = !are_sane(&self.solution.velocities);
        if !self.finding.ran_away {
            self.finding.gain = self.contact_gain(pass, worker);
            if overlaps {
                self.separate(pass, worker);
            }
            self.gather_impulses(pass, extent, worker);
            if pass.model.has_couples {
                self.gather_couples(pass, if worker.bouncers.is_empty() { &[] } else { &worker.impacts.impulses });
            }
        }
    }

    #[inline(always)]
    fn run_solver(&mut self, pass: &Pass<'_>, worker: &mut Worker, settings: &SolverSettings) -> Report {
        if !pass.inspection.iterations {
            return worker.solver.solve(&self.problem, settings, &mut self.solution);
        }
        let mut gauge = Gauge::new(&self.problem, Measure::Residual, Law::Exact);
        self.residuals.push(gauge.of(&self.solution.impulses));
        worker.solver.solve_watched(&self.problem, settings, &mut self.solution, &mut |_, impulses| {
            self.residuals.push(gauge.of(impulses));
            ControlFlow::Continue(())
        })
    }

    /// Leaves in `worker` the island's velocities before the sub-step.
    pub fn gather_before(&self, pass: &Pass<'_>, worker: &mut Worker) {
        worker.before.clear();
        for &(mechanism, _) in &self.handles {
            worker.before.extend_from_slice(&pass.free.velocities[pass.model.mechanisms[mechanism].dofs.clone()]);
        }
    }

    /// Plays out the impacts that bounce. A heap could not afford rounds, so its own solve is its only one.
    fn bounce(&mut self, pass: &Pass<'_>, worker: &mut Worker, settings: &SolverSettings) {
        worker.bouncers.clear();
        if !pass.model.bounces {
            return;
        }
        for (place, contact) in self.contacts.iter().map(|&index| &pass.contacts[index]).enumerate() {
            let law =
                pass.model.contact_law(pass.state, contact.colliders().map(|collider| &pass.model.colliders[collider]));
            if law.restitution > 0.0 && law.spring.is_none() {
                let room = (contact.gap + contact.overlap) / pass.interval.length;
                worker.bouncers.push(Bouncer { contact: place, restitution: law.restitution, room });
            }
        }
        if worker.bouncers.is_empty() {
            return;
        }
        // Impacts change the problem's free velocities, so another pass cannot keep it.
        self.trial = 0;
        self.gather_before(pass, worker);
        let Worker { impacts, solver, before, bouncers, .. } = worker;
        if self.finding.is_heap {
            impacts.resolve_at_once(&mut self.problem, before, bouncers);
        } else {
            impacts.resolve(solver, &mut self.problem, settings, before, bouncers);
        }
        self.finding.is_cut_short = impacts.is_cut_short;
    }

    fn gather_impulses(&mut self, pass: &Pass<'_>, extent: &Extent, worker: &Worker) {
        let rows = self.problem.contacts();
        let solved = self.solution.impulses.as_chunks::<3>().0;
        let in_world = |(row, &impulse): (&solver::Contact, &[f64; 3])| row.frame * Vector::from(impulse);
        if pass.settings.parallel && rows.len() >= 2 * CONTACTS_PER_TASK {
            rows.par_iter()
                .zip(solved)
                .with_min_len(CONTACTS_PER_TASK)
                .map(in_world)
                .collect_into_vec(&mut self.impulses);
        } else {
            self.impulses.extend(rows.iter().zip(solved).map(in_world));
        }
        if !worker.bouncers.is_empty() {
            let bounces = rows.iter().zip(worker.impacts.impulses.as_chunks::<3>().0).map(in_world);
            self.impulses.iter_mut().zip(bounces).for_each(|(impulse, bounce)| *impulse += bounce);
        }
        let loaded = || rows.iter().zip(&self.impulses).filter(|(_, impulse)| **impulse != Vector::zeros());
        self.finding.is_supported = loaded().next().is_some();
        self.finding.is_gripped = loaded().any(|(row, _)| row.friction > 0.0);
        if !pass.has_whole_kicks(extent) {
            let rigid = self.contacts.iter().map(|&index| pass.kick(&pass.contacts[index]));
            let kicks = rigid.chain(self.skin_contacts.iter().map(|&index| pass.skin_kick(&pass.skin_contacts[index])));
            self.impulses.iter_mut().zip(kicks).for_each(|(impulse, kick)| *impulse *= pass.model.step / kick);
        }
    }

    #[inline(always)]
    fn pose(
        &mut self,
        pass: &Pass<'_>,
        extent: &Extent,
        worker: &mut Worker,
    ) -> Result<(), solver::NotPositiveDefinite> {
        let mechanisms = pass.islands.mechanisms(extent);
        // A later pass of one trial has the same masses, unless a flexible body's spin has changed them.
        let is_known = std::mem::take(&mut self.trial) == pass.trial
            && pass.model.flexibles.is_empty()
            && self.handles.iter().map(|own| &own.0).eq(mechanisms);
        if is_known {
            self.problem.clear_constraints();
        } else {
            self.problem.clear();
            self.handles.clear();
        }
        self.solution.velocities.clear();
        self.solution.impulses.clear();
        self.contacts.clear();
        self.skin_contacts.clear();
        self.rows.clear();
        self.idle_rows.clear();
        self.impulses.clear();
        self.couples.clear();
        self.shove.clear();
        self.residuals.clear();
        worker.handles.resize(pass.model.mechanisms.len(), Handle::default());
        for (place, &index) in mechanisms.iter().enumerate() {
            worker.handles[index] = self.add_mechanism(pass, index, is_known.then(|| self.handles[place].1), worker)?;
            if !is_known {
                self.handles.push((index, worker.handles[index]));
            }
        }
        self.trial = pass.trial;
        self.add_contacts(pass, extent, &worker.handles);
        if !pass.skin_contacts.is_empty() {
            self.add_skin_contacts(pass, extent, &worker.handles);
        }
        mechanisms.iter().for_each(|&mechanism| self.add_rows(pass, mechanism, &worker.handles));
        if pass.model.has_couples {
            self.add_couples(pass);
        }
        Ok(())
    }

    #[inline(always)]
    fn add_mechanism(
        &mut self,
        pass: &Pass<'_>,
        index: usize,
        known: Option<Handle>,
        worker: &mut Worker,
    ) -> Result<Handle, solver::NotPositiveDefinite> {
        let Pass { model, free, joints, .. } = pass;
        let mechanism = &model.mechanisms[index];
        let kinematics = &pass.frames.now[index];
        let dofs = || mechanism.dofs.clone();
        self.solution.velocities.extend_from_slice(&pass.velocities[dofs()]);
        if let Some(skin) = mechanism.flexible {
            let elastic = &pass.elasticity.bodies[skin];
            let mass = elastic.mass.as_ref().ok_or(solver::NotPositiveDefinite::at(0))?;
            let ports = skins::ports(pass, pass.islands.skin_contacts(&pass.islands.list[self.number]), skin);
            return Ok(self.problem.add_nodal(mass, &elastic.free, &ports, pass.settings.parallel));
        }
        let six = |values: &[f64]| Motion::from_slice(&values[dofs()]).to_array();
        if mechanism.is_single() && six(&free.diagonal) == [0.0; 6] && mechanism.transmissions.is_empty() {
            if let Some(handle) = known {
                return Ok(handle);
            }
            let inertia = &kinematics.inertias()[0];
            return self.problem.add_body(
                inertia.mass(),
                inertia.about_origin(),
                six(&free.velocities),
                six(&free.impulses),
            );
        }
        let Worker { impulses, diagonal, .. } = worker;
        free.impulses[dofs()].clone_into(impulses);
        free.diagonal[dofs()].clone_into(diagonal);
        for joint in mechanism.joints.clone().filter(|&joint| !joints.in_play[joint].effort) {
            let dof = model.joints[joint].dof;
            let drive = &joints.drives[joint];
            impulses[dof - mechanism.dofs.start] += drive.at(free.velocities[dof]);
            diagonal[dof - mechanism.dofs.start] += drive.resistance;
        }
        let mut terms = TreeTerms::new(kinematics.inertias(), &free.velocities[dofs()], impulses);
        terms.diagonal = diagonal;
        match known {
            Some(handle) => self.problem.revise_tree(handle, &terms).map(|()| handle),
            None => self.problem.add_tree(mechanism.tree.topology(), kinematics.axes(), &terms),
        }
    }

    fn add_contacts(&mut self, pass: &Pass<'_>, extent: &Extent, handles: &[Handle]) {
        let Self { problem, solution, contacts, .. } = self;
        let indices = pass.islands.contacts(extent);
        let is_whole = pass.has_whole_kicks(extent);
        if pass.settings.parallel && indices.len() >= 2 * CONTACTS_PER_TASK && problem.has_only_bodies() {
            problem.add_body_contacts(indices.par_iter().map(|&index| contact_row(pass, handles, index)));
            solution.impulses.resize(3 * indices.len(), 0.0);
            let guesses = solution.impulses.as_chunks_mut().0.par_iter_mut().zip(indices).zip(problem.contacts());
            guesses
                .with_min_len(CONTACTS_PER_TASK)
                .for_each(|((impulse, &index), row)| *impulse = guess(pass, is_whole, index, row));
            return contacts.extend_from_slice(indices);
        }
        for &index in indices {
            let row = contact_row(pass, handles, index);
            let own = guess(pass, is_whole, index, &row);
            if problem.add_contact(row).is_some() {
                solution.impulses.extend_from_slice(&own);
                contacts.push(index);
            }
        }
    }

    fn add_skin_contacts(&mut self, pass: &Pass<'_>, extent: &Extent, handles: &[Handle]) {
        let mut used = Vec::from_iter(pass.model.flexibles.iter().map(|own| own.held.len()));
        for &index in pass.islands.skin_contacts(extent) {
            let contact = &pass.skin_contacts[index];
            let row = skin_row(pass, handles, &mut used, contact);
            if self.problem.add_contact(row).is_some() {
                self.solution
                    .impulses
                    .extend(&(row.frame.tr_mul(&contact.impulse) * (pass.skin_kick(contact) / pass.model.step)));
                self.skin_contacts.push(index);
            }
        }
    }

    fn add_rows(&mut self, pass: &Pass<'_>, index: usize, handles: &[Handle]) {
        let Pass { model, joints, tasks, connections, .. } = pass;
        let mechanism = &model.mechanisms[index];
        let handle = handles[index];
        let mut correction = self.finding.correction;
        let mut add = |row: Row, owner: RowOwner, guess: f64| {
            if self.problem.add_row(row).is_some() {
                self.solution.impulses.push(guess);
                self.rows.push(owner);
            } else if let RowOwner::Connection(..) = owner {
                self.idle_rows.push((owner, -row.bias / row.compliance));
            }
        };
        for joint in mechanism.joints.clone() {
            correction = correction.max(joints.rows(pass, joint, handle, &mut add));
        }
        for task in mechanism.tasks.clone() {
            tasks.rows(model, task, handle, |axis, row| {
                add(row, RowOwner::Task(task, axis), tasks.impulses[task][axis])
            });
        }
        for &own in &mechanism.connections {
            let add = |axis, row| add(row, RowOwner::Connection(own, axis), connections.states[own].impulses[axis]);
            correction = correction.max(connections.rows(pass, own, handles, add));
        }
        for &own in &mechanism.transmissions {
            correction = correction.max(self.add_transmission(pass, own, handle));
        }
        self.finding.correction = correction;
    }

    #[inline(never)]
    fn add_transmission(&mut self, pass: &Pass<'_>, index: usize, handle: Handle) -> f64 {
        let model = pass.model;
        let own = &pass.model.transmissions[index];
        let dof = |dof: usize| handle.dof(dof - model.mechanisms[own.mechanism].dofs.start);
        pass.transmissions.rows(pass, index, |kind, sign, mut row| {
            row.sides[0] = self.problem.add_sum(
                pass.transmissions.terms(index).iter().map(|&(own, coefficient)| (dof(own), sign * coefficient)),
            );
            if self.problem.add_row(row).is_some() {
                self.solution
                    .impulses
                    .push(pass.transmissions.impulses[index][kind as usize].clamp(row.lower, row.upper));
                self.rows.push(RowOwner::Transmission(index, kind));
            }
        })
    }
}

/// A contact's impulse to start from, in its row's frame. `is_whole` says that its kick is a whole step.
#[inline(always)]
fn guess(pass: &Pass<'_>, is_whole: bool, index: usize, row: &solver::Contact) -> [f64; 3] {
    let contact = &pass.contacts[index];
    let impulse = row.frame.tr_mul(&pass.contacts[index].impulse);
    (if is_whole { impulse } else { impulse * (pass.kick(contact) / pass.model.step) }).into()
}

#[inline]
pub(super) fn are_sane(velocities: &[f64]) -> bool {
    velocities.iter().fold(true, |sane, velocity| sane & (velocity.abs() < RUNAWAY))
}
