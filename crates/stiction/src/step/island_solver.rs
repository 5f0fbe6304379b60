//! One island as a contact problem, and its solution.

use super::connections::Connections;
use super::contact_rows::contact_row;
use super::elasticity::Elasticity;
use super::frames::Frames;
use super::free_motion::FreeMotion;
use super::islands::Islands;
use super::joints::Joints;
use super::relief::Relief;
use super::rows::joint_rows;
use super::skins::{self, skin_row};
use super::tasks::Tasks;
use crate::state::JointRow;
use crate::{Model, Motion, SolverSettings, State, Vector};
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::time::Instant;
use stiction_collision::{Contact, SkinContact};
use stiction_solver::{self as solver, Gauge, Handle, Law, Measure, Problem, Report, Row, Solution, Solver, TreeTerms};

/// A settled island may keep an error of a nanometre a second, which in an hour would be creep. So it has to settle
/// anew at every step of this many.
const SETTLED_STEPS: u64 = 512;
/// The fewest contacts worth handing to another thread.
const CONTACTS_PER_TASK: usize = 256;

/// What all islands of a pass read.
pub(super) struct Inputs<'a> {
    pub model: &'a Model,
    pub state: &'a State,
    pub frames: &'a Frames,
    pub free: &'a FreeMotion,
    pub islands: &'a Islands,
    pub elasticity: &'a Elasticity,
    /// These six hold the guess to start from.
    pub contacts: &'a [Contact],
    pub skin_contacts: &'a [SkinContact],
    pub velocities: &'a [f64],
    pub joints: &'a Joints,
    pub tasks: &'a Tasks,
    pub connections: &'a Connections,
    pub shoves: &'a [f64],
    pub settings: SolverSettings,
    pub deadline: Option<Instant>,
    /// Whether to keep the residual of each iteration.
    pub is_watched: bool,
}

/// Whose impulse a row's is.
#[derive(Clone, Copy)]
pub(super) enum RowOwner {
    Joint(usize, JointRow),
    /// A Cartesian controller, and one of its six axes.
    Task(usize, usize),
    /// A closure or a spring, and one of its rows.
    Connection(usize, usize),
}

/// The answers for the islands that one thread has solved, end to end.
#[derive(Default)]
pub(super) struct Answers {
    /// Each island's number, its report, and whether it has settled.
    pub islands: Vec<(usize, Report, bool)>,
    pub velocities: Vec<f64>,
    /// Each contact's index and its impulse in world axes.
    pub contacts: Vec<(usize, Vector)>,
    /// Those along whose normal nothing can move.
    pub idle_contacts: Vec<usize>,
    /// The same two for the skins.
    pub skin_contacts: Vec<(usize, Vector)>,
    pub idle_skin_contacts: Vec<usize>,
    pub rows: Vec<(RowOwner, f64)>,
    /// Springs that pull where nothing can move. They need no solve, but a sensor feels them.
    pub idle_rows: Vec<(RowOwner, f64)>,
    /// The islands that needed [`Relief`], and for each of their velocities, what only the positions get.
    pub relieved: Vec<usize>,
    pub shoves: Vec<f64>,
    /// For each watched solve, its island, and the residual at its start and after each iteration.
    pub residuals: Vec<(usize, Vec<f64>)>,
}

/// One thread's working memory.
#[derive(Default)]
pub(super) struct IslandSolver {
    pub answers: Answers,
    problem: Problem,
    solution: Solution,
    /// A copy of the start, in case the solve has to be repeated.
    guess: Solution,
    solver: Solver,
    relief: Relief,
    /// By mechanism; only the present island's are valid.
    handles: Vec<Handle>,
    /// One mechanism's terms, with those of its drives.
    impulses: Vec<f64>,
    diagonal: Vec<f64>,
}

impl IslandSolver {
    pub fn clear(&mut self) {
        let Answers {
            islands,
            velocities,
            contacts,
            idle_contacts,
            skin_contacts,
            idle_skin_contacts,
            rows,
            idle_rows,
            relieved,
            shoves,
            residuals,
        } = &mut self.answers;
        skin_contacts.clear();
        idle_skin_contacts.clear();
        relieved.clear();
        shoves.clear();
        residuals.clear();
        idle_contacts.clear();
        idle_rows.clear();
        islands.clear();
        velocities.clear();
        contacts.clear();
        rows.clear();
    }

    /// Appends an island's answer. If a mass matrix is singular, its velocities are not numbers.
    pub fn solve(&mut self, inputs: &Inputs<'_>, number: usize) {
        let island = &inputs.islands.list[number];
        let (mechanisms, contacts) = (inputs.islands.mechanisms(island), inputs.islands.contacts(island));
        let (first_contact, first_row) = (self.answers.contacts.len(), self.answers.rows.len());
        let first_on_skin = self.answers.skin_contacts.len();
        if self.pose(inputs, mechanisms, contacts).is_err() {
            let dofs = mechanisms.iter().flat_map(|&mechanism| inputs.model.mechanisms[mechanism].dofs.clone());
            self.answers.velocities.extend(dofs.map(|_| f64::NAN));
            return self.answers.islands.push((number, Report::default(), false));
        }

        self.solution.settled = !inputs.state.steps.is_multiple_of(SETTLED_STEPS)
            && mechanisms.iter().all(|&mechanism| inputs.state.settled[mechanism]);
        let mut settings = inputs.settings;
        settings.budget = inputs.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let answers = (&self.answers.contacts[first_contact..], &self.answers.skin_contacts[first_on_skin..]);
        let overlaps = self.relief.begin(inputs, &self.problem, answers.0, answers.1);
        if overlaps {
            self.solution.velocities.clone_into(&mut self.guess.velocities);
            self.solution.impulses.clone_into(&mut self.guess.impulses);
        }
        let mut report = self.run_solver(inputs, &settings, number);
        let is_strict = overlaps && report.tolerance == settings.tolerance;
        if is_strict && self.relief.is_needed(&mut self.solver, &self.problem, &self.solution, &report) {
            self.relief.relieve(&mut self.solver, &mut self.problem, inputs.model.step);
            std::mem::swap(&mut self.solution, &mut self.guess);
            self.solution.settled = false;
            // A wedge's impulses can be any size, and a warm start would keep them.
            if !report.converged() {
                self.solution.impulses.fill(0.0);
            }
            let wasted = std::mem::replace(&mut report, self.run_solver(inputs, &settings, number));
            report.iterations += wasted.iterations;
            report.factorizations += wasted.factorizations;
            self.answers.relieved.push(number);
            let (work, relieved) = ((&mut self.solver, &mut self.problem), &self.solution.velocities);
            let motion =
                self.relief.motion(inputs, mechanisms, work, relieved, (&self.guess.velocities, wasted.residual));
            self.answers.shoves.extend(motion.iter().zip(relieved).map(|(motion, velocity)| motion - velocity));
        }

        self.answers.islands.push((number, report, self.solution.settled));
        self.answers.velocities.extend_from_slice(&self.solution.velocities);
        let (contact_impulses, row_impulses) = self.solution.impulses.split_at(3 * self.problem.contacts().len());
        let solved = (self.problem.contacts(), contact_impulses.as_chunks::<3>().0);
        let answers = &mut self.answers.contacts[first_contact..];
        let store = |(answer, (contact, &impulse)): (&mut (usize, Vector), (&solver::Contact, &[f64; 3]))| {
            answer.1 = contact.frame * Vector::from(impulse)
        };
        if settings.parallel && answers.len() >= 2 * CONTACTS_PER_TASK {
            answers
                .par_iter_mut()
                .zip(solved.0.par_iter().zip(solved.1))
                .with_min_len(CONTACTS_PER_TASK)
                .for_each(store);
        } else {
            answers.iter_mut().zip(solved.0.iter().zip(solved.1)).for_each(store);
        }
        let on_skins = solved.0.iter().zip(solved.1).skip(answers.len());
        self.answers.skin_contacts[first_on_skin..].iter_mut().zip(on_skins).for_each(store);
        self.answers.rows[first_row..].iter_mut().zip(row_impulses).for_each(|(answer, &impulse)| answer.1 = impulse);
    }

    /// An island's problem and its guess, without a solve.
    pub fn posed(&mut self, inputs: &Inputs<'_>, number: usize, is_relieved: bool) -> Option<(&Problem, &Solution)> {
        let island = &inputs.islands.list[number];
        self.clear();
        self.pose(inputs, inputs.islands.mechanisms(island), inputs.islands.contacts(island)).ok()?;
        if is_relieved {
            self.relief.begin(inputs, &self.problem, &self.answers.contacts, &self.answers.skin_contacts);
            self.relief.relieve(&mut self.solver, &mut self.problem, inputs.model.step);
        }
        Some((&self.problem, &self.solution))
    }

    #[inline(always)]
    fn pose(
        &mut self,
        inputs: &Inputs<'_>,
        mechanisms: &[usize],
        contacts: &[usize],
    ) -> Result<(), solver::NotPositiveDefinite> {
        self.problem.clear();
        self.solution.velocities.clear();
        self.solution.impulses.clear();
        self.add_mechanisms(inputs, mechanisms)?;
        self.add_contacts(inputs, contacts);
        if !inputs.skin_contacts.is_empty() {
            self.add_skin_contacts(inputs, mechanisms);
        }
        mechanisms.iter().for_each(|&mechanism| self.add_rows(inputs, mechanism));
        Ok(())
    }

    #[inline(always)]
    fn run_solver(&mut self, inputs: &Inputs<'_>, settings: &SolverSettings, number: usize) -> Report {
        if !inputs.is_watched {
            return self.solver.solve(&self.problem, settings, &mut self.solution);
        }
        let mut gauge = Gauge::new(&self.problem, Measure::Residual, Law::Exact);
        let mut residuals = vec![gauge.of(&self.solution.impulses)];
        let report = self.solver.solve_watched(&self.problem, settings, &mut self.solution, &mut |_, impulses| {
            residuals.push(gauge.of(impulses));
            ControlFlow::Continue(())
        });
        self.answers.residuals.push((number, residuals));
        report
    }

    fn add_mechanisms(&mut self, inputs: &Inputs<'_>, mechanisms: &[usize]) -> Result<(), solver::NotPositiveDefinite> {
        let Inputs { model, free, joints, .. } = inputs;
        self.handles.resize(model.mechanisms.len(), Handle::default());
        for &index in mechanisms {
            let (mechanism, kinematics) = (&model.mechanisms[index], &inputs.frames.now[index]);
            let dofs = || mechanism.dofs.clone();
            self.solution.velocities.extend_from_slice(&inputs.velocities[dofs()]);
            if let Some(skin) = mechanism.flexible {
                let elastic = &inputs.elasticity.bodies[skin];
                let mass = elastic.mass.as_ref().ok_or(solver::NotPositiveDefinite::at(0))?;
                self.handles[index] = self.problem.add_nodal(mass, &elastic.free, &skins::ports(inputs, skin));
                continue;
            }
            let six = |values: &[f64]| Motion::from_slice(&values[dofs()]).to_array();
            if mechanism.is_single() && six(&free.diagonal) == [0.0; 6] {
                let inertia = kinematics.inertias()[0] * (1.0 / (1.0 - model.theta));
                self.handles[index] = self.problem.add_body(
                    inertia.mass(),
                    inertia.about_origin(),
                    six(&free.velocities),
                    six(&free.impulses),
                )?;
                continue;
            }
            free.impulses[dofs()].clone_into(&mut self.impulses);
            free.diagonal[dofs()].clone_into(&mut self.diagonal);
            for joint in mechanism.joints.clone().filter(|&joint| !joints.in_play[joint].effort) {
                let (dof, drive) = (model.joints[joint].dof, &joints.drives[joint]);
                self.impulses[dof - mechanism.dofs.start] += drive.at(free.velocities[dof]);
                self.diagonal[dof - mechanism.dofs.start] += drive.resistance;
            }
            let mut terms = TreeTerms::new(kinematics.inertias(), &free.velocities[dofs()], &self.impulses);
            (terms.mass_scale, terms.diagonal) = (1.0 / (1.0 - model.theta), &self.diagonal);
            self.handles[index] = self.problem.add_tree(mechanism.tree.topology(), kinematics.axes(), &terms)?;
        }
        Ok(())
    }

    fn add_contacts(&mut self, inputs: &Inputs<'_>, indices: &[usize]) {
        let Self { problem, solution, answers, handles, .. } = self;
        let guess =
            |index: usize, row: &solver::Contact| <[f64; 3]>::from(row.frame.tr_mul(&inputs.contacts[index].impulse));
        if inputs.settings.parallel && indices.len() >= 2 * CONTACTS_PER_TASK && problem.has_only_bodies() {
            problem.add_body_contacts(indices.par_iter().map(|&index| contact_row(inputs, handles, index)));
            solution.impulses.resize(3 * indices.len(), 0.0);
            let guesses = solution.impulses.as_chunks_mut().0.par_iter_mut().zip(indices).zip(problem.contacts());
            guesses.with_min_len(CONTACTS_PER_TASK).for_each(|((impulse, &index), row)| *impulse = guess(index, row));
            return answers.contacts.extend(indices.iter().map(|&index| (index, Vector::zeros())));
        }
        for &index in indices {
            let row = contact_row(inputs, handles, index);
            if problem.add_contact(row).is_some() {
                solution.impulses.extend_from_slice(&guess(index, &row));
                answers.contacts.push((index, Vector::zeros()));
            } else {
                answers.idle_contacts.push(index);
            }
        }
    }

    fn add_skin_contacts(&mut self, inputs: &Inputs<'_>, mechanisms: &[usize]) {
        let mut used = vec![0; inputs.model.flexibles.len()];
        let is_own = |contact: &SkinContact| {
            mechanisms.binary_search(&inputs.model.skin_sides(contact)[0].mount.mechanism).is_ok()
        };
        for (index, contact) in inputs.skin_contacts.iter().enumerate().filter(|(_, contact)| is_own(contact)) {
            let row = skin_row(inputs, &self.handles, &mut used, contact);
            if self.problem.add_contact(row).is_some() {
                self.solution.impulses.extend(&row.frame.tr_mul(&contact.impulse));
                self.answers.skin_contacts.push((index, Vector::zeros()));
            } else {
                self.answers.idle_skin_contacts.push(index);
            }
        }
    }

    fn add_rows(&mut self, inputs: &Inputs<'_>, index: usize) {
        let Inputs { model, state, joints, tasks, connections, .. } = inputs;
        let (mechanism, handle) = (&model.mechanisms[index], self.handles[index]);
        let mut add = |row: Row, owner: RowOwner, guess: f64| {
            if self.problem.add_row(row).is_some() {
                self.solution.impulses.push(guess);
                self.answers.rows.push((owner, 0.0));
            } else if let RowOwner::Connection(..) = owner {
                self.answers.idle_rows.push((owner, -row.bias / row.compliance));
            }
        };
        for joint in mechanism.joints.clone() {
            joint_rows(
                model,
                state,
                &model.joints[joint],
                handle,
                (joints.in_play[joint], joints.drives[joint]),
                |kind, row| {
                    add(row, RowOwner::Joint(joint, kind), joints.impulses[joint][kind as usize]);
                },
            );
        }
        for task in mechanism.tasks.clone() {
            tasks.rows(model, task, handle, |axis, row| {
                add(row, RowOwner::Task(task, axis), tasks.impulses[task][axis])
            });
        }
        for &connection in &mechanism.connections {
            connections.rows(model, state, &inputs.frames.now, connection, &self.handles, |axis, row| {
                add(row, RowOwner::Connection(connection, axis), connections.states[connection].impulses[axis]);
            });
        }
    }
}
