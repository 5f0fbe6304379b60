//! Runs the solvers of a step's [`Problem`] on a standard one.
//!
//! A global problem is such a problem already, once its velocities are split into subsystems. A local one has no
//! velocities, so it is given some: A = I, and a J with J Jᵀ near W. The remainder (W − J Jᵀ) r goes into the bias,
//! and the solver starts again whenever that needs bringing up to date.

use super::blocks::Island;
use super::groups::{Groups, Partition, couplings};
use super::{GlobalProblem, LocalProblem, StandardProblem};
use crate::progress::Progress;
use crate::{Contact, Gauge, Law, Measure, Port, Problem, Settings, Solution, Solver, Sparse, add_scaled};
use nalgebra::{Matrix3, Vector3};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// Iterations of a first-order method between two measurements of its error.
const CHECK_INTERVAL: usize = 5;
/// The least that is added to W before it is factorised, as a share of its diagonal.
const LEAST_SHIFT: f64 = 1e-8;
/// The velocities of a rigid body.
const BODY: usize = 6;

/// A step's problem that stands for a standard one.
struct Structure {
    problem: Problem,
    /// The standard problem's index of each contact. Those that cannot move along their normals are left out.
    kept: Vec<usize>,
    /// Jᵀ and J, for a local problem.
    root: Option<[Sparse; 2]>,
    /// The share of its residual at which a solve has to start again.
    restart_share: f64,
}

impl Structure {
    fn of_global(global: &GlobalProblem) -> Option<Self> {
        let jacobian = global.directions().transposed();
        let subsystems = subsystems(global, &jacobian);
        Self::new(global.mass(), &jacobian, &subsystems, global.momentum(), global.biases(), global.frictions())
    }

    fn of_local(local: &LocalProblem) -> Option<Self> {
        let delassus = local.delassus();
        let size = local.free_gaps().len();
        let halves = delassus
            .entries()
            .flat_map(|(row, column, value)| [(row, column, value / 2.0), (column, row, value / 2.0)]);
        let symmetric = Sparse::new(size, size, halves);
        let scales: Vec<f64> = (0..local.contacts()).map(|contact| local.mobility(contact).sqrt()).collect();
        let skew = |(row, column, value): (usize, usize, f64)| {
            (value - symmetric.at(row, column)).abs() / (scales[row / 3] * scales[column / 3])
        };
        // The shift makes each restart a proximal step, which is stable if it outweighs W's skew part.
        let least = delassus.entries().map(skew).fold(LEAST_SHIFT, f64::max);
        let symmetric = LocalProblem::new(symmetric, local.free_gaps().into(), local.frictions().into()).ok()?;
        let mut entries = Vec::new();
        let mut largest = least;
        for mut island in Island::all(&symmetric)? {
            let mut shifts = (0..24).map(|power| least * 4.0_f64.powi(power));
            let (shift, root) = shifts.find_map(|shift| Some((shift, island.square_root(shift)?)))?;
            entries.extend(root);
            largest = largest.max(shift);
        }
        let jacobian = Sparse::new(size, size, entries);
        let identity = Sparse::new(size, size, (0..size).map(|dof| (dof, dof, 1.0)));
        let subsystems =
            Groups::new(size, couplings(&jacobian).flat_map(|(row, dof)| [(row, dof), (row, row - row % 3)]))
                .partition();
        let structure =
            Self::new(&identity, &jacobian, &subsystems, &vec![0.0; size], local.free_gaps(), local.frictions())?;
        let restart_share = (10.0 * largest).min(0.1);
        Some(Self { root: Some([jacobian.transposed(), jacobian]), restart_share, ..structure })
    }

    /// No contact may act on more than two of the `subsystems`.
    fn new(
        mass: &Sparse,
        jacobian: &Sparse,
        subsystems: &Partition,
        momentum: &[f64],
        biases: &[f64],
        frictions: &[f64],
    ) -> Option<Self> {
        // Each side of each contact is a port of its own, in the contact's frame. The second gets the opposite impulse.
        let mut ports = vec![Vec::new(); subsystems.members.len()];
        let mut sides = vec![Vec::new(); frictions.len()];
        for (contact, sides) in sides.iter_mut().enumerate() {
            let mut dofs: Vec<usize> = contact_dofs(jacobian, contact).collect();
            dofs.sort_unstable_by_key(|&dof| subsystems.places[dof]);
            dofs.dedup();
            let by_subsystem = dofs.chunk_by(|&left, &right| subsystems.places[left].0 == subsystems.places[right].0);
            for (dofs, sign) in by_subsystem.zip([1.0, -1.0]) {
                let column = |dof: usize| Vector3::from_fn(|axis, _| sign * jacobian.at(3 * contact + axis, dof));
                let subsystem = subsystems.places[dofs[0]].0;
                sides.push((subsystem, ports[subsystem].len()));
                ports[subsystem].push(dofs.iter().map(|&dof| (subsystems.places[dof].1, column(dof))).collect());
            }
        }
        let mut problem = Problem::default();
        let mut handles = vec![Default::default(); ports.len()];
        for (subsystem, ports) in ports.iter().enumerate().filter(|(_, ports)| !ports.is_empty()) {
            let momentum: Vec<f64> = subsystems.members[subsystem].iter().map(|&dof| momentum[dof]).collect();
            handles[subsystem] = problem.add_sparse(&subsystems.lower_block(subsystem, mass), &momentum, ports).ok()?;
        }
        let mut kept = Vec::new();
        for (index, sides) in sides.iter().enumerate() {
            let port =
                |side: usize| sides.get(side).map_or(Port::GROUND, |&(subsystem, port)| handles[subsystem].port(port));
            let contact = Contact::new([port(0), port(1)], [Vector3::zeros(); 2], Vector3::x(), frictions[index]);
            let bias = Vector3::from_column_slice(&biases[3 * index..3 * index + 3]);
            kept.extend(problem.add_contact(Contact { frame: Matrix3::identity(), bias, ..contact }).map(|_| index));
        }
        (!kept.is_empty()).then_some(Self { problem, kept, root: None, restart_share: 0.0 })
    }

    /// e ← q + (W − J Jᵀ) r.
    fn update_biases(&mut self, local: &LocalProblem, reactions: &[f64]) {
        let Some([transpose, jacobian]) = &self.root else { return };
        let mut biases = local.gaps(reactions);
        let mut velocities = reactions.to_vec();
        let mut rates = reactions.to_vec();
        transpose.multiply(reactions, &mut velocities);
        jacobian.multiply(&velocities, &mut rates);
        add_scaled(&mut biases, -1.0, &rates);
        for (contact, &index) in self.problem.contacts.iter_mut().zip(&self.kept) {
            contact.bias = Vector3::from_column_slice(&biases[3 * index..3 * index + 3]);
        }
    }
}

/// The velocities that move a contact, with repeats.
fn contact_dofs(jacobian: &Sparse, contact: usize) -> impl Iterator<Item = usize> {
    let entries =
        (3 * contact..3 * contact + 3).map(|row| jacobian.row(row)).flat_map(|(dofs, values)| dofs.iter().zip(values));
    entries.filter(|&(_, &value)| value != 0.0).map(|(&dof, _)| dof)
}

/// Splits the velocities so that M couples no two subsystems, and no contact acts on more than two.
fn subsystems(global: &GlobalProblem, jacobian: &Sparse) -> Partition {
    let mut groups = Groups::new(global.dofs(), couplings(global.mass()));
    let blocks = groups.partition();
    // M does not hold a body together, so six velocities in a row that are coupled to no others are taken for one.
    // Those that each serve a single reaction are a saved step's compliances.
    let mut start = 0;
    while start + BODY <= global.dofs() {
        let run = start..start + BODY;
        let is_inside = |dof: usize| blocks.members[blocks.places[dof].0].iter().all(|member| run.contains(member));
        if run.clone().all(is_inside) && run.clone().any(|dof| global.directions().row(dof).0.len() != 1) {
            run.for_each(|dof| groups.join(start, dof));
            start += BODY;
        } else {
            start += 1;
        }
    }
    for contact in 0..global.frictions().len() {
        let mut firsts: Vec<usize> = contact_dofs(jacobian, contact).map(|dof| groups.first(dof)).collect();
        firsts.sort_unstable();
        firsts.dedup();
        firsts.iter().skip(2).for_each(|&other| groups.join(firsts[1], other));
    }
    groups.partition()
}

/// Follows the solves, keeps the best reactions, and ends a solve by the standard problem's rules.
struct Referee<'a, 'watch> {
    gauge: Gauge<'a>,
    progress: &'a mut Progress<'watch>,
    interval: usize,
    latest: Vec<f64>,
    best: &'a mut [f64],
    lowest: f64,
    is_over: bool,
    /// The time spent in the caller's watch.
    paused: Duration,
}

impl Referee<'_, '_> {
    /// Call this after one more iteration if `advances`, and else within or after the last one.
    fn see(&mut self, kept: &[usize], impulses: &[f64], advances: bool) {
        if self.is_over {
            return;
        }
        for (&index, impulse) in kept.iter().zip(impulses.chunks(3)) {
            self.latest[3 * index..3 * index + 3].copy_from_slice(impulse);
        }
        self.progress.iterations += usize::from(advances);
        if self.progress.is_watched() {
            let start = Instant::now();
            self.progress.show(&self.latest);
            self.paused += start.elapsed();
        }
        if !advances || self.progress.iterations.is_multiple_of(self.interval) || self.progress.exhausted() {
            let error = self.gauge.of(&self.latest);
            if error < self.lowest {
                self.lowest = error;
                self.best.copy_from_slice(&self.latest);
            }
            self.is_over = self.progress.should_stop(error);
        }
    }
}

/// Leaves in `reactions` the iterate with the least FCLIB error for the method's own law. It makes no iteration if no
/// contact can move, or if W is too large to factorise.
pub(super) fn solve(
    solver: &mut Solver,
    standard: &StandardProblem,
    settings: &Settings,
    progress: &mut Progress,
    reactions: &mut [f64],
) {
    let start = Instant::now();
    let local = standard.local();
    let method = settings.method;
    let structure = match standard {
        StandardProblem::Local(local) => Structure::of_local(local),
        StandardProblem::Global(global) => Structure::of_global(global),
    };
    let Some(mut structure) = structure else { return };
    let mut solution = Solution::cold(&structure.problem);
    solution.impulses =
        structure.kept.iter().flat_map(|&index| &reactions[3 * index..3 * index + 3]).copied().collect();

    let mut gauge =
        Gauge::of_local(local.delassus(), local.free_gaps(), local.frictions(), Measure::Fclib, method.law());
    let (interval, round) = if method.is_second_order() { (1, 50) } else { (CHECK_INTERVAL, 1000) };
    let lowest = gauge.of(reactions);
    let latest = vec![0.0; reactions.len()];
    let paused = Duration::ZERO;
    let mut referee = Referee { gauge, progress, interval, latest, best: reactions, lowest, is_over: false, paused };
    // A residual in m/s that should be enough: the FCLIB error sums over contacts, and counts impulses as they are.
    let least_mobility = structure.kept.iter().map(|&contact| local.mobility(contact)).fold(1.0, f64::min);
    let mut enough = 0.1 * settings.tolerance * local.error_scale() * least_mobility / (local.contacts() as f64).sqrt();
    let mut anchor = referee.best.to_vec();
    while !referee.is_over {
        structure.update_biases(local, &anchor);
        let round_settings = Settings {
            tolerance: enough.max(structure.restart_share * structure.problem.residual(&solution.impulses)),
            max_iterations: Some(if structure.root.is_some() { round } else { usize::MAX }),
            budget: settings.budget.map(|budget| budget.saturating_add(referee.paused).saturating_sub(start.elapsed())),
            ..*settings
        };
        let mut seen = 0;
        let mut watch = |iteration: usize, impulses: &[f64]| {
            referee.see(&structure.kept, impulses, iteration > std::mem::replace(&mut seen, iteration));
            if referee.is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let report = solver.solve_watched(&structure.problem, &round_settings, &mut solution, &mut watch);
        referee.progress.factorizations += report.factorizations;
        referee.progress.inner_iterations += report.inner_iterations;
        referee.progress.inner_failures += report.inner_failures;
        referee.see(&structure.kept, &solution.impulses, seen == 0);
        anchor.copy_from_slice(&referee.latest);
        if round_settings.tolerance <= enough {
            enough *= 0.1;
        }
    }
    referee.progress.solved_relaxation = method.law() == Law::Convex && referee.lowest <= settings.tolerance;
}
