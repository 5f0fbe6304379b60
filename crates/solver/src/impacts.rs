//! Impacts that bounce, in rounds.
//!
//! One solve of all contacts would move a row of balls as a lump. So a round takes only the bouncing contacts that
//! approach, and turns them round by Newton's law; the next takes those that approach because of it. Closures, limits and
//! contacts that do not bounce hold in every round. Half of the step's other forces act before the rounds and half
//! after, so that an elastic bounce keeps the energy.

use crate::operators::PortBuffers;
use crate::{Couple, Problem, Settings, Solution, Solver, add_scaled, assign, refill};
use nalgebra::Vector3;

/// Slower impacts than this (m/s) do not bounce, so that bouncing comes to an end.
const BOUNCE_SPEED: f64 = 0.1;
/// The rounds that any problem gets, and those for each contact that can bounce.
const ROUNDS: usize = 64;
const ROUNDS_PER_CONTACT: usize = 4;
/// Impacts within this share of a step are one round.
const AT_ONCE: f64 = 0.05;
/// A contact is left out by a gap that allows this many times the fastest approach.
const LEFT_OUT: f64 = 1e3;

/// A contact that can bounce.
#[derive(Clone, Copy, Debug)]
pub struct Bouncer {
    /// Its index in the problem.
    pub contact: usize,
    /// Above zero, and up to one.
    pub restitution: f64,
    /// Its gap over the step's length. The rest of its normal bias is a velocity of the ground.
    pub room: f64,
}

/// What the rounds of one problem came to, and their working memory.
#[derive(Default)]
pub struct Impacts {
    /// The sum of the bounces' impulses, laid out like a solution's. It is empty if nothing bounced.
    pub impulses: Vec<f64>,
    /// Whether some contact still approached after the last round.
    pub is_cut_short: bool,
    /// Of all rounds.
    pub iterations: usize,
    /// Likewise.
    pub factorizations: usize,
    /// What the problem held.
    free: Vec<f64>,
    contacts: Vec<crate::Contact>,
    rows: Vec<crate::Row>,
    /// The velocities after half of the other forces, and each component's rate from the other half.
    half: Vec<f64>,
    kicks: Vec<f64>,
    /// J v before and after the latest round.
    rates: [Vec<f64>; 2],
    /// The bouncers of this round, each with its speed of approach.
    hits: Vec<(Bouncer, f64)>,
    solution: Solution,
    elastic: Solution,
    ports: PortBuffers,
}

impl Impacts {
    /// Adds the bounces to `problem`'s free velocities, so that its solution needs no restitution. `before` are the
    /// velocities before the step.
    pub fn resolve(
        &mut self,
        solver: &mut Solver,
        problem: &mut Problem,
        settings: &Settings,
        before: &[f64],
        bouncers: &[Bouncer],
    ) {
        (self.is_cut_short, self.iterations, self.factorizations) = (false, 0, 0);
        self.impulses.clear();
        if !self.find_first_hits(problem, before, bouncers) {
            return;
        }
        self.free.clone_from(&problem.free);
        self.contacts.clone_from(&problem.contacts);
        self.rows.clone_from(&problem.rows);
        self.take_half_step(solver, problem, settings, before);
        refill(&mut self.impulses, problem.components(), 0.0);
        let mut rounds = 0;
        while self.find_hits(bouncers) {
            self.is_cut_short = rounds == ROUNDS + ROUNDS_PER_CONTACT * bouncers.len();
            if self.is_cut_short {
                break;
            }
            self.play_round(solver, problem, settings, bouncers);
            rounds += 1;
        }
        problem.contacts.clone_from(&self.contacts);
        problem.rows.clone_from(&self.rows);
        self.set_free(problem, false);
    }

    /// Instead of rounds: has `problem`'s own solution turn round whatever approaches before the step.
    pub fn resolve_at_once(&mut self, problem: &mut Problem, before: &[f64], bouncers: &[Bouncer]) {
        (self.is_cut_short, self.iterations, self.factorizations) = (false, 0, 0);
        self.impulses.clear();
        self.find_first_hits(problem, before, bouncers);
        for &(Bouncer { contact, restitution, room }, _) in &self.hits {
            let bias = &mut problem.contacts[contact].bias.x;
            *bias += (restitution * (self.rates[0][3 * contact] + *bias - room) - room).min(0.0);
        }
    }

    /// Those that approach before the step, and would close with or without its forces.
    fn find_first_hits(&mut self, problem: &Problem, before: &[f64], bouncers: &[Bouncer]) -> bool {
        for (rates, velocities) in self.rates.iter_mut().zip([before, &problem.free]) {
            rates.resize(problem.components(), 0.0);
            problem.apply_jacobian(velocities, &mut self.ports, rates);
        }
        self.hits.clear();
        for bouncer in bouncers {
            let [ending, freely] =
                [0, 1].map(|own| self.rates[own][3 * bouncer.contact] + problem.contacts[bouncer.contact].bias.x);
            if ending - bouncer.room < -BOUNCE_SPEED && ending.min(freely) < 0.0 {
                self.hits.push((*bouncer, bouncer.room - ending.min(freely)));
            }
        }
        !self.hits.is_empty()
    }

    fn fastest_approach(&self) -> f64 {
        self.hits.iter().fold(0.0, |fastest, hit| hit.1.max(fastest))
    }

    fn solve(&mut self, solver: &mut Solver, problem: &Problem, settings: &Settings) {
        self.solution.settled = false;
        let report = solver.solve(problem, settings, &mut self.solution);
        self.iterations += report.iterations;
        self.factorizations += report.factorizations;
        problem.apply_jacobian(&self.solution.velocities, &mut self.ports, &mut self.rates[1]);
    }

    /// Goes halfway to where the step would end without its hits. From then on no spring or motor has time to act.
    fn take_half_step(&mut self, solver: &mut Solver, problem: &mut Problem, settings: &Settings, before: &[f64]) {
        let open = LEFT_OUT * self.fastest_approach();
        self.hits.iter().for_each(|hit| problem.contacts[hit.0.contact].bias.x = open);
        assign(&mut self.solution.velocities, before);
        refill(&mut self.solution.impulses, problem.components(), 0.0);
        self.solve(solver, problem, settings);
        self.half.clear();
        self.half.extend(before.iter().zip(&self.solution.velocities).map(|(before, after)| 0.5 * (before + after)));
        let [rates, ending] = &mut self.rates;
        self.kicks.clear();
        self.kicks.extend(rates.iter().zip(&*ending).map(|(before, after)| 0.5 * (after - before)));
        add_scaled(rates, 1.0, &self.kicks);
        let (contact_rates, row_rates) = problem.split(rates);
        for (contact, rate) in problem.contacts.iter_mut().zip(contact_rates).filter(|own| own.0.compliance[0] > 0.0) {
            contact.bias.x = contact.bias.x.max(-rate[0]);
        }
        for (row, rate) in problem.rows.iter_mut().zip(row_rates) {
            if row.upper.is_finite() {
                (row.lower, row.upper) = (0.0, 0.0);
            } else if row.lower.is_infinite() {
                row.bias = -rate;
            }
        }
        self.solution.velocities.clone_from(&self.half);
    }

    /// Of those that approach now and would close within the step, the ones that would close first.
    fn find_hits(&mut self, bouncers: &[Bouncer]) -> bool {
        self.hits.clear();
        for bouncer in bouncers {
            let normal = 3 * bouncer.contact;
            let bias = self.contacts[bouncer.contact].bias.x;
            let approach = bouncer.room - bias - self.rates[0][normal];
            let kick = self.kicks[normal];
            if approach + kick.min(0.0) > BOUNCE_SPEED && approach - kick > bouncer.room {
                self.hits.push((*bouncer, approach));
            }
        }
        let time = |(bouncer, approach): &(Bouncer, f64)| bouncer.room.max(0.0) / approach;
        let first = self.hits.iter().map(time).fold(f64::INFINITY, f64::min);
        self.hits.retain(|hit| time(hit) <= first + AT_ONCE);
        !self.hits.is_empty()
    }

    /// The problem's free velocities, or those after half of its forces, plus A⁻¹ Jᵀ of the bounces so far.
    fn set_free(&mut self, problem: &mut Problem, is_half: bool) {
        let mut free = std::mem::take(&mut problem.free);
        problem.apply_transpose(&self.impulses, &mut self.ports, &mut free);
        problem.solve_mass(&mut free);
        add_scaled(&mut free, 1.0, if is_half { &self.half } else { &self.free });
        problem.free = free;
    }

    /// Has each hit leave at `share` of its restitution.
    fn aim(&self, problem: &mut Problem, share: f64) {
        for &(Bouncer { contact, restitution, room }, approach) in &self.hits {
            problem.contacts[contact].bias.x = self.contacts[contact].bias.x - room - share * restitution * approach;
        }
    }

    /// The couples that the hits load: where each one's impulse starts, and the hits' share of it.
    fn struck_couples<'a>(
        &'a self,
        problem: &'a Problem,
        impulses: &'a [f64],
    ) -> impl Iterator<Item = (usize, &'a Couple, f64)> {
        self.hits.iter().filter_map(move |(hit, _)| {
            let index = problem.couples.partition_point(|couple| couple.contacts.end <= hit.contact);
            let couple = problem.couples.get(index).filter(|couple| couple.contacts.contains(&hit.contact))?;
            let normal = impulses[3 * hit.contact];
            (normal > 0.0)
                .then(|| (problem.first_couple() + 3 * index, couple, normal / couple.load(problem.split(impulses).0)))
        })
    }

    /// The energy that the hits give, Σ λ·(w⁻ + w⁺)/2, with these impulses and the rates after the round.
    fn work(&self, problem: &Problem, impulses: &[f64], after: &[f64]) -> f64 {
        let work = |&(Bouncer { contact, room, .. }, _): &(Bouncer, f64)| {
            let own = |list: &[f64]| Vector3::from_column_slice(&list[3 * contact..][..3]);
            let ground = self.contacts[contact].bias - Vector3::x() * room;
            own(impulses).dot(&((own(&self.rates[0]) + own(after)) * 0.5 + ground))
        };
        let turning = self.struck_couples(problem, impulses).map(|(first, couple, share)| {
            let own = |list: &[f64]| Vector3::from_column_slice(&list[first..][..3]);
            share * own(impulses).dot(&((own(&self.rates[0]) + own(after)) * 0.5 + couple.bias))
        });
        self.hits.iter().map(work).chain(turning).sum()
    }

    fn play_round(&mut self, solver: &mut Solver, problem: &mut Problem, settings: &Settings, bouncers: &[Bouncer]) {
        let open = LEFT_OUT * self.fastest_approach();
        bouncers.iter().for_each(|bouncer| problem.contacts[bouncer.contact].bias.x = open);
        self.aim(problem, 1.0);
        self.set_free(problem, true);
        self.solution.impulses.fill(0.0);
        self.solve(solver, problem, settings);
        let gain = self.work(problem, &self.solution.impulses, &self.rates[1]);
        let normal_impulse: f64 = self.hits.iter().map(|hit| self.solution.impulses[3 * hit.0.contact]).sum();
        if gain > settings.tolerance * normal_impulse {
            self.hold_back(solver, problem, settings, gain);
        }
        for &(Bouncer { contact, .. }, _) in &self.hits {
            add_scaled(&mut self.impulses[3 * contact..][..3], 1.0, &self.solution.impulses[3 * contact..][..3]);
        }
        let mut sums = std::mem::take(&mut self.impulses);
        for (first, _, share) in self.struck_couples(problem, &self.solution.impulses) {
            add_scaled(&mut sums[first..][..3], share, &self.solution.impulses[first..][..3]);
        }
        self.impulses = sums;
        self.rates.swap(0, 1);
    }

    /// With friction, Newton's law can make energy, `gain`. This goes from the inelastic answer towards it only as far as
    /// makes none. The energy is convex along the way, so its chord is a safe guide.
    fn hold_back(&mut self, solver: &mut Solver, problem: &mut Problem, settings: &Settings, gain: f64) {
        assign(&mut self.elastic.velocities, &self.solution.velocities);
        assign(&mut self.elastic.impulses, &self.solution.impulses);
        self.aim(problem, 0.0);
        self.solve(solver, problem, settings);
        let loss = (-self.work(problem, &self.solution.impulses, &self.rates[1])).max(0.0);
        let Solution { velocities, impulses, .. } = &mut self.solution;
        let share = loss / (loss + gain);
        let pairs =
            velocities.iter_mut().zip(&self.elastic.velocities).chain(impulses.iter_mut().zip(&self.elastic.impulses));
        pairs.for_each(|(own, elastic)| *own += share * (elastic - *own));
        problem.apply_jacobian(velocities, &mut self.ports, &mut self.rates[1]);
    }
}
