//! Whether a trial was short enough, island by island.
//!
//! Geometry says so beforehand: how far links and bodies turn, how far a contact's normal does, and what overlap the
//! passes left. Everything else shows in one signal, energy that nothing paid for:
//!
//! ```text
//! G = max(0, W + C) + U
//! ```
//!
//! W is the work Σ λ·J (v + u)/2 of rigid contacts and closures, which impacts and friction make negative. C is that of
//! the Coriolis forces, and U is Σ |λ · error|/s of the bends that the passes gave up on.

use super::Trial;
use crate::step::interval::Interval;
use crate::step::island::{Island, Worker};
use crate::step::islands::Extent;
use crate::step::rows::Pass;
use crate::step::tolerances::{
    BENDS, ENERGY_SHARE, JAMMED_SINKING, LOOP_TURNS, MOST_FLEXIBLE_TURN, MOST_PATH_TURN, MOST_SPIN, MOST_TURN,
    MOST_WAG, SLOW, WAG_MARGIN,
};
use crate::step::turning;
use crate::{Model, Motion, State, Vector};
use stiction_dynamics::{Kinematics, SpatialInertia};

/// What a failure counts as whose size says nothing of the length that would do.
const FAILED: f64 = 1.0 + f64::EPSILON;

/// How a trial of one island went.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    /// About how many times shorter it should have been. Up to one, it was short enough.
    pub excess: f64,
    /// Whether that makes its result wrong, and not only coarse.
    pub is_wrong: bool,
    /// Whether only an instability shows that, which a shorter sub-step hides for a while.
    pub is_unstable: bool,
    /// The energy that its closures took, as a share of the most that they may in a whole step. A loop that snaps
    /// taut loses it over many sub-steps, however short they are.
    pub loss: f64,
    /// The terms of G, in joules.
    gain: f64,
    unmet: f64,
    /// The closures' λ·b/s, which is the kinetic energy times the square of the angle by which they turn the motion.
    bending: f64,
}

impl Verdict {
    pub fn fails(&self) -> bool {
        self.excess > 1.0
    }

    fn exceed(&mut self, ratio: f64) {
        self.excess = self.excess.max(ratio);
        self.is_wrong |= ratio > 1.0;
    }

    /// For a measure that divides a step above its `aim`, but makes it wrong only above its `bound`.
    fn aim_at(&mut self, measure: f64, [aim, bound]: [f64; 2]) {
        self.excess = self.excess.max(measure / aim);
        self.is_wrong |= measure > bound;
    }
}

impl Island {
    /// The contacts' W. Contacts that were opening before the sub-step give no energy by being held, so that part is left out.
    pub fn contact_gain(&self, pass: &Pass<'_>, worker: &mut Worker) -> f64 {
        // Impulses that are those of the last step are not running away.
        if self.solution.settled || self.problem.contacts().is_empty() {
            return 0.0;
        }
        let length = pass.interval.length;
        let impulses = self.solution.impulses.as_chunks::<3>().0;
        let loaded = || {
            let rigid =
                self.contacts.iter().map(|&index| &pass.contacts[index]).map(|own| (own.gap + own.overlap, &own.stray));
            let on_skins = self.skin_contacts.iter().map(|&index| &pass.skin_contacts[index]);
            let paths = rigid.chain(on_skins.map(|own| (own.gap + own.overlap, &own.drift)));
            let all = paths.zip(self.problem.contacts()).zip(impulses).enumerate();
            all.filter(|(_, ((_, row), impulse))| impulse[0] > 0.0 && row.compliance[0] == 0.0)
                .map(|(place, ((path, row), &impulse))| (place, path, row, Vector::from(impulse)))
        };
        // By the law of contact, λ·J u is at most the work of the biases.
        let curve = |(room, stray): (f64, &Vector), row: &stiction_solver::Contact| {
            let across = if *stray == Vector::zeros() { *stray } else { row.frame.tr_mul(stray) };
            Vector::new(room, across.y, across.z) / length
        };
        let most: f64 = loaded().map(|(_, contact, row, impulse)| -0.5 * impulse.dot(&curve(contact, row))).sum();
        let first = self.handles[0].0;
        let is_lawful = self.finding.report.converged() || !self.finding.is_exact;
        let least_mass = pass.frames.now[first].inertias().last().map_or(0.0, |link| link.mass());
        if is_lawful && most <= 0.01 * ENERGY_SHARE * least_mass * SLOW.powi(2) {
            return 0.0;
        }
        self.gather_before(pass, worker);
        let Worker { solver, before, components, separation, .. } = worker;
        solver.rates(&self.problem, before).clone_into(components);
        let rates = [&components[..], solver.rates(&self.problem, &self.solution.velocities)];
        let turning = rates.map(|rates| self.problem.couple_work(&self.solution.impulses, rates));
        let rates = rates.map(|rates| rates.as_chunks::<3>().0);
        let work = |(place, contact, row, impulse): (usize, _, &stiction_solver::Contact, Vector)| {
            let push = Vector::x() * separation.pushes.get(place).copied().unwrap_or(0.0);
            let ground = row.bias - curve(contact, row);
            [(0, push), (1, Vector::zeros())]
                .map(|(own, more)| impulse.dot(&(Vector::from(rates[own][place]) + ground + more)))
        };
        let [before, after] = loaded().map(work).fold(turning, |sums, own| [sums[0] + own[0], sums[1] + own[1]]);
        0.5 * (before.min(0.0) + after)
    }
}

impl Trial {
    /// Sets the verdict of each island.
    pub(super) fn judge(&mut self, model: &Model, state: &State, interval: &Interval<'_>) {
        self.solve.islands.mark_heaps(model, &self.solve.findings, &self.frames.movements);
        let mut verdicts = std::mem::take(&mut self.verdicts);
        let islands = &self.solve.islands;
        verdicts.clear();
        verdicts.extend(islands.list.iter().map(|island| self.judge_turns(model, state, interval, island)));
        self.judge_pairs(model, state, interval, &mut verdicts);
        for (index, connection) in model.connections.iter().enumerate().filter(|(_, own)| interval.has(own.owner)) {
            if model.mechanisms[connection.owner].yields {
                let verdict = &mut verdicts[islands.numbers[connection.owner]];
                let [gain, unmet, bending] = self.solve.connections.energies(model, state, interval, index);
                (verdict.gain, verdict.unmet) = (verdict.gain + gain, verdict.unmet + unmet);
                verdict.bending += bending;
                // A blow through a closure is inelastic by right.
                if interval.parts > 1 && !islands.list[islands.numbers[connection.owner]].touches {
                    let kick = self.free.kicks[connection.owner];
                    verdict.loss += self.solve.connections.dissipated(model, state, kick, index);
                }
            }
        }
        for (island, verdict) in islands.list.iter().zip(&mut verdicts) {
            if verdict.bending != 0.0 {
                let needed = verdict.bending.abs() / LOOP_TURNS[0].powi(2);
                let turn = (verdict.bending.abs() / self.energy_in_play(model, island, needed)).sqrt();
                verdict.aim_at(turn, LOOP_TURNS);
            }
            if verdict.loss > 0.0 {
                verdict.loss /= ENERGY_SHARE * self.energy_in_play(model, island, f64::INFINITY);
            }
            let needed = (verdict.gain.max(0.0) + verdict.unmet) / ENERGY_SHARE;
            if needed > 0.0 && !verdict.is_wrong && needed > self.energy_in_play(model, island, needed) {
                verdict.exceed(FAILED);
                verdict.is_unstable = true;
            }
        }
        self.verdicts = verdicts;
    }

    fn judge_turns(&self, model: &Model, state: &State, interval: &Interval<'_>, island: &Extent) -> Verdict {
        let solve = &self.solve;
        let mechanisms = self.solve.islands.mechanisms(island);
        let finding = &solve.findings[mechanisms[0]];
        let mut verdict = Verdict { gain: finding.gain, ..Verdict::default() };
        if finding.ran_away {
            return Verdict { excess: f64::INFINITY, is_wrong: true, ..verdict };
        } else if finding.is_cut_short {
            verdict.exceed(FAILED);
        }
        for &index in mechanisms {
            let mechanism = &model.mechanisms[index];
            let kinematics = &self.frames.now[index];
            let both = [&self.free.velocities, &solve.velocities].map(|all| &all[mechanism.dofs.clone()]);
            if !mechanism.joints.is_empty() {
                let measured = &self.coriolis.measured[index];
                both.iter().for_each(|rates| {
                    verdict.exceed(
                        turning::of_tree((model, state), mechanism, kinematics, rates, interval.length) / MOST_TURN,
                    )
                });
                if measured.bend > BENDS[0] {
                    let allowance = turning::allowance((model, state), mechanism, kinematics, both[1], interval.length);
                    verdict.aim_at(measured.bend, [allowance * BENDS[0], BENDS[1]]);
                } else {
                    verdict.aim_at(measured.bend, BENDS);
                }
                verdict.gain += measured.gain;
                if measured.is_unsettled || measured.nutation > MOST_SPIN {
                    verdict.exceed(FAILED.max(measured.nutation / MOST_SPIN));
                    verdict.is_unstable = true;
                }
            } else if mechanism.is_single() && !island.is_heap && (island.touches || !mechanism.anchors.is_empty()) {
                for turn in both.map(|rates| Motion::from_slice(rates).angular * interval.length) {
                    if turn.norm_squared() > MOST_TURN * MOST_TURN {
                        verdict.exceed(turning::of_body(model, kinematics, index, &turn, island.touches) / MOST_TURN);
                    }
                }
            }
            if let Some(flexible) = mechanism.flexible.map(|own| &model.flexibles[own]) {
                for rates in both {
                    let spin = flexible.solid.spin(flexible.nodes(state), rates.as_chunks().0);
                    verdict.exceed(spin.norm() * interval.length / MOST_FLEXIBLE_TURN);
                }
            }
            if mechanism.is_link_of_rope {
                let rate =
                    turning::wagging(model, kinematics, index, &solve.connections.states, 1.0 / self.free.kicks[index]);
                verdict.exceed(rate * interval.length / (MOST_WAG * WAG_MARGIN));
            }
            // It has a bound that the last pass had no time for.
            if solve.rework.pending[index] && !island.is_heap {
                verdict.exceed(FAILED);
            }
            if let Some(accuracy) = model.accuracy {
                // A sub-step's error is ½ s² times its acceleration.
                let change = both[0].iter().zip(both[1]).fold(0.0, |most: f64, (v, u)| most.max((u - v).abs()));
                verdict.exceed(interval.length * (0.5 * change / (self.free.kicks[index] * accuracy)).sqrt());
            }
        }
        verdict
    }

    fn judge_pairs(&self, model: &Model, state: &State, interval: &Interval<'_>, verdicts: &mut [Verdict]) {
        let islands = &self.solve.islands;
        for trouble in self.collisions.troubles() {
            let is_rigid = || {
                model.contact_law(state, trouble.colliders.map(|collider| &model.colliders[collider])).spring.is_none()
            };
            let mechanisms = model.moved_by(trouble.colliders);
            verdicts[islands.numbers[mechanisms[0]]].unmet +=
                trouble.unmet * self.free.kicks[mechanisms[0]] / (model.step * interval.length);
            for mechanism in mechanisms.into_iter().filter(|&own| !islands.list[islands.numbers[own]].is_heap) {
                let verdict = &mut verdicts[islands.numbers[mechanism]];
                verdict.exceed(trouble.turn / MOST_PATH_TURN);
                // What a first-order solver leaves is in its residual.
                let finding = &self.solve.findings[mechanism];
                let aim = if finding.is_eased && finding.is_exact { JAMMED_SINKING } else { trouble.most_sinking };
                if trouble.sinking > aim && (finding.is_exact || finding.report.converged()) && is_rigid() {
                    verdict.aim_at(trouble.sinking.sqrt(), [aim, trouble.most_sinking].map(f64::sqrt));
                }
            }
        }
        // A wheel may spin at any speed, unless it touches with a shape that is not round.
        let is_fast = |&robot: &usize| interval.has(robot) && self.coriolis.measured[robot].has_fast_rotor;
        if model.robots.iter().any(is_fast) {
            for collider in self.collisions.contacts().iter().flat_map(|contact| contact.colliders()) {
                let mount = &model.colliders[collider].mount;
                let turn = &self.frames.movements[collider].turn;
                let mechanism = &model.mechanisms[mount.mechanism];
                let kinematics = &self.frames.now[mount.mechanism];
                if turn.norm() > MOST_TURN && turning::is_rotor(mechanism, kinematics, mount.link) && mechanism.yields {
                    verdicts[islands.numbers[mount.mechanism]]
                        .exceed(turning::of_collider(model, kinematics, collider, turn) / MOST_TURN);
                }
            }
        }
    }

    /// What G is measured against; or some part of it, if that is `enough`.
    fn energy_in_play(&self, model: &Model, island: &Extent, enough: f64) -> f64 {
        let mut energy = 0.0;
        for &index in self.solve.islands.mechanisms(island) {
            let mechanism = &model.mechanisms[index];
            let kinematics = &self.frames.now[index];
            if let Some(flexible) = mechanism.flexible.map(|own| &model.flexibles[own]) {
                let nodes = flexible.rates(&self.solve.velocities).iter().zip(&flexible.solid.masses);
                energy += nodes
                    .map(|(&rate, mass)| 0.5 * mass * (Vector::from(rate).norm_squared() + SLOW.powi(2)))
                    .sum::<f64>();
            }
            let moving =
                kinematics.inertias().iter().enumerate().skip(usize::from(mechanism.tree.topology().base_dofs() == 0));
            for (link, inertia) in moving {
                energy += 0.5 * inertia.mass() * SLOW.powi(2);
                if enough <= energy {
                    return energy;
                }
                let mount = crate::model::Mount { mechanism: index, link, offset: crate::Pose::identity() };
                for velocities in [&self.free.velocities, &self.solve.velocities] {
                    let twist = model.link_twist(&self.frames.now, velocities, &mount);
                    energy += 0.25 * twist.dot(&inertia.apply(&twist));
                }
            }
        }
        energy
    }
}

/// The sub-steps that a mechanism is known to need before any trial.
#[inline(always)]
pub(crate) fn foreseen(model: &Model, state: &State, now: &[Kinematics], index: usize) -> f64 {
    let mechanism = &model.mechanisms[index];
    let floor = f64::from(state.paces[index].floor);
    if mechanism.joints.is_empty() && mechanism.anchors.is_empty() {
        return floor;
    }
    foreseen_by_turns(model, state, &now[index], index).max(floor)
}

fn foreseen_by_turns(model: &Model, state: &State, kinematics: &Kinematics, index: usize) -> f64 {
    let mechanism = &model.mechanisms[index];
    let velocities = &state.velocities[mechanism.dofs.clone()];
    let turn = if !mechanism.joints.is_empty() {
        turning::of_tree((model, state), mechanism, kinematics, velocities, model.step)
    } else if !mechanism.anchors.is_empty() && mechanism.is_single() && mechanism.yields {
        let turn = Motion::from_slice(velocities).angular * model.step;
        if turn.norm() > MOST_TURN { turning::of_body(model, kinematics, index, &turn, false) } else { 0.0 }
    } else {
        0.0
    };
    let wag = if mechanism.is_link_of_rope {
        model.step * turning::wagging(model, kinematics, index, &state.connections, 1.0 / model.step)
    } else {
        0.0
    };
    (turn / MOST_TURN).max(wag / MOST_WAG)
}
