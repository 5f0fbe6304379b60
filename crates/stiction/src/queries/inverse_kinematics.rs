//! Joint positions that put links at given poses.

use crate::error::{finite, positive, require};
use crate::model::JointData;
use crate::model::pose_path::turn_between;
use crate::{BodyId, Error, JointId, Model, Motion, Pose, Simulation, Vector};
use nalgebra::{DMatrix, DVector, Rotation3, Vector3};
use stiction_dynamics as dynamics;
use stiction_dynamics::Kinematics;

/// A descent ends this close to its goals (m and rad).
const CONVERGED: f64 = 1e-10;
const MAX_ITERATIONS: usize = 500;
const MAX_RESTARTS: usize = 100_000;
/// A restart is given up once so many iterations have left more than this share of its error.
const PATIENCE: (usize, f64) = (8, 0.9);
/// Restarts are drawn ever further from the seed, and from this one on over the joints' whole ranges.
const WIDEST_RESTART: usize = 8;
/// No joint moves further in one iteration (rad or m), which keeps the answer near the seed.
const MAX_MOVE: f64 = 0.2;
/// The damping is the squared error (Sugihara, 2011), and at least this.
const MIN_DAMPING: f64 = 1e-9;

/// Where [`Model::inverse_kinematics`] should put a link.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// The link.
    pub link: BodyId,
    /// The point that `position` is for, in the link's frame.
    pub offset: Vector3<f64>,
    /// In the world; `None` leaves it free.
    pub position: Option<Vector3<f64>>,
    /// In the world; `None` leaves it free.
    pub rotation: Option<Rotation3<f64>>,
}

impl Goal {
    /// The link's own frame at a pose in the world.
    pub fn new(link: BodyId, pose: &Pose) -> Self {
        Self { link, offset: Vector::zeros(), position: Some(pose.translation.vector), rotation: Some(pose.rotation) }
    }
}

/// How [`Simulation::inverse_kinematics`] searches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InverseKinematics {
    /// How far a goal may be missed, in m and in rad; 1e-4 and 1e-3 by default. One that can be met is met to 1e-10.
    pub tolerance: [f64; 2],
    /// How often the search starts again from random positions, if it must; 200 by default, and at most 100,000.
    pub restarts: usize,
    /// Of those random positions.
    pub seed: u64,
    /// Refuses answers at which [`Simulation::collisions`] finds any pair with this margin, in metres.
    pub clearance: Option<f64>,
}

impl Default for InverseKinematics {
    fn default() -> Self {
        Self { tolerance: [1e-4, 1e-3], restarts: 200, seed: 0, clearance: None }
    }
}

impl InverseKinematics {
    pub(crate) fn within(tolerance: Option<f64>) -> Self {
        tolerance.map_or(Self::default(), |tolerance| Self { tolerance: [tolerance; 2], ..Self::default() })
    }
}

impl Simulation {
    /// As [`Model::inverse_kinematics`], from the present state and with its fixtures where they now are.
    pub fn inverse_kinematics(
        &self,
        goals: &[Goal],
        joints: &[JointId],
        search: &InverseKinematics,
    ) -> Result<Vec<f64>, Error> {
        self.model.check_search(goals, joints, search)?;
        let mut positions = self.state.positions.clone();
        let mut checker = search.clearance.map(|margin| self.collision_checker(joints, margin)).transpose()?;
        let own = |positions: &[f64]| {
            Vec::from_iter(joints.iter().map(|joint| positions[self.model.joints[joint.0].position]))
        };
        self.model.search(goals, joints, search, &mut positions, |positions| {
            let [first, second] = checker.as_mut()?.collisions(&own(positions)).ok()?.first()?.map(|body| self.model.body_name(body));
            Some(Error::new(format!("the goal is in reach, but every answer that was found collides; in the first, \"{first}\" with \"{second}\"")))
        })?;
        Ok(own(&positions))
    }
}

impl Model {
    /// Fails for what no search could start with.
    #[doc(hidden)]
    pub fn check_search(&self, goals: &[Goal], joints: &[JointId], search: &InverseKinematics) -> Result<(), Error> {
        search.tolerance.iter().try_for_each(|&tolerance| positive("tolerance", tolerance))?;
        require(
            "restarts",
            search.restarts as f64,
            search.restarts <= MAX_RESTARTS,
            &format!("at most {MAX_RESTARTS}"),
        )?;
        finite("clearance", &search.clearance)?;
        for goal in goals {
            finite("offset", &goal.offset).and(finite("position", goal.position.iter().flatten()))?;
            finite("rotation", goal.rotation.iter().flat_map(Rotation3::matrix))?;
        }
        for (index, &joint) in joints.iter().enumerate() {
            if self.joints[joint.0].coupling.is_some() {
                return Err(Error::new(format!(
                    "joint \"{}\" mimics another; give its leader",
                    self.joint_name(joint)
                )));
            } else if joints[..index].contains(&joint) {
                return Err(Error::new(format!("joint \"{}\" is given twice", self.joint_name(joint))));
            }
        }
        Ok(())
    }

    /// The joints that move a link, from the root down. A mimic joint's leader stands for it.
    pub fn joints_to(&self, link: BodyId) -> Vec<JointId> {
        let mut leaders = Vec::new();
        for joint in self.chain(link) {
            let leader = JointId(self.joints[joint].coupling.map_or(joint, |coupling| coupling.leader));
            if !leaders.contains(&leader) {
                leaders.push(leader);
            }
        }
        leaders
    }

    /// The positions of `joints`, within their ranges, at which all `goals` are met, with the defaults of
    /// [`InverseKinematics`]. The search is by damped least squares. It starts from `seed`,
    /// laid out like [`State::positions`](crate::State::positions), which also places every other joint.
    /// Mimic joints follow their leaders. If a goal is not reached, the error says by how much.
    pub fn inverse_kinematics(&self, goals: &[Goal], joints: &[JointId], seed: &[f64]) -> Result<Vec<f64>, Error> {
        if seed.len() != self.initial.positions.len() {
            return Err(Error::new(format!(
                "`seed` must have {} positions, not {}",
                self.initial.positions.len(),
                seed.len()
            )));
        }
        let search = InverseKinematics::default();
        let mut positions = seed.to_vec();
        finite("seed", seed).and(self.check_search(goals, joints, &search))?;
        self.search(goals, joints, &search, &mut positions, |_| None)?;
        Ok(joints.iter().map(|joint| positions[self.joints[joint.0].position]).collect())
    }

    /// The joints between a link and its tree's root, from the root down.
    pub(crate) fn chain(&self, link: BodyId) -> impl DoubleEndedIterator<Item = usize> {
        let mount = &self.bodies[link.0].mount;
        let mechanism = &self.mechanisms[mount.mechanism];
        let topology = mechanism.tree.topology();
        topology
            .chain(mount.link)
            .iter()
            .filter_map(|dof| Some(mechanism.joints.start + dof.checked_sub(topology.base_dofs())?))
    }

    /// A link's frame in the world, at any positions.
    pub(crate) fn pose_at(&self, link: BodyId, positions: &[f64]) -> Pose {
        self.locate(link, positions, &mut Kinematics::default())
    }

    fn locate(&self, link: BodyId, positions: &[f64], kinematics: &mut Kinematics) -> Pose {
        let mount = &self.bodies[link.0].mount;
        let mechanism = &self.mechanisms[mount.mechanism];
        dynamics::forward_kinematics(&mechanism.tree, &positions[mechanism.positions.clone()], kinematics);
        kinematics.poses()[mount.link] * mount.offset
    }

    /// Puts each of a mechanism's mimic joints where its leader has it.
    pub(crate) fn place_followers(&self, mechanism: usize, positions: &mut [f64]) {
        for joint in &self.joints[self.mechanisms[mechanism].joints.clone()] {
            if let Some(coupling) = joint.coupling {
                positions[joint.position] =
                    coupling.multiplier * positions[self.joints[coupling.leader].position] + coupling.offset;
            }
        }
    }

    /// Moves `joints` in `positions` to an answer that `refuse` has nothing against. The error is that of the nearest miss.
    pub(crate) fn search(
        &self,
        goals: &[Goal],
        joints: &[JointId],
        search: &InverseKinematics,
        positions: &mut [f64],
        mut refuse: impl FnMut(&[f64]) -> Option<Error>,
    ) -> Result<(), Error> {
        let data = || joints.iter().map(|joint| &self.joints[joint.0]);
        let start = Vec::from_iter(data().map(|joint| positions[joint.position]));
        let mut random = fastrand::Rng::with_seed(search.seed);
        let mut nearest: Option<(f64, Error)> = None;
        for restart in 0..=if joints.is_empty() { 0 } else { search.restarts } {
            for (joint, &start) in data().zip(&start).filter(|_| restart > 0) {
                let span = if joint.slides { joint.range[1] - joint.range[0] } else { std::f64::consts::TAU };
                let reach =
                    if span.is_finite() { span * (restart as f64 / WIDEST_RESTART as f64).min(1.0) } else { 0.0 };
                let middle = start.clamp(joint.range[0], joint.range[1]);
                let [low, high] = [(middle - reach).max(joint.range[0]), (middle + reach).min(joint.range[1])];
                positions[joint.position] = low + (high - low) * random.f64();
            }
            let errors = self.descend(goals, joints, positions, restart > 0);
            // Of positions that are whole turns apart, the one that is nearest to the seed.
            for (joint, start) in data().zip(&start).filter(|(joint, _)| restart > 0 && self.can_turn_over(joint)) {
                let position = &mut positions[joint.position];
                let unwound = *position - ((*position - start) / std::f64::consts::TAU).round() * std::f64::consts::TAU;
                *position = if (joint.range[0]..=joint.range[1]).contains(&unwound) { unwound } else { *position };
            }
            let miss = match self.miss(goals, joints, positions, (&errors, search.tolerance)) {
                Some(error) => (errors.norm(), error),
                None => match refuse(positions) {
                    Some(error) => (0.0, error),
                    None => return Ok(()),
                },
            };
            if nearest.as_ref().is_none_or(|nearest| miss.0 < nearest.0) {
                nearest = Some(miss);
            }
        }
        nearest.map_or(Ok(()), |nearest| Err(nearest.1))
    }

    /// Whether a whole turn of a joint changes nothing.
    fn can_turn_over(&self, joint: &JointData) -> bool {
        let mut others = self.joints[self.mechanisms[joint.mechanism].joints.clone()].iter();
        let follows = |other: &JointData| other.coupling.is_some_and(|own| self.joints[own.leader].dof == joint.dof);
        !joint.slides && joint.ball_axis.is_none() && !others.any(follows)
    }

    /// Moves `joints` in `positions` towards the goals, and returns what remains. It may give up early if it `is_hasty`.
    fn descend(&self, goals: &[Goal], joints: &[JointId], positions: &mut [f64], is_hasty: bool) -> DVector<f64> {
        let data = || joints.iter().map(|joint| &self.joints[joint.0]).enumerate();
        let mut change = DVector::<f64>::zeros(joints.len());
        let mut errors = DVector::zeros(6 * goals.len());
        let mut earlier = f64::INFINITY;
        for iteration in 0..MAX_ITERATIONS {
            for (column, joint) in data() {
                positions[joint.position] =
                    (positions[joint.position] + change[column]).max(joint.range[0]).min(joint.range[1]);
            }
            goals.iter().for_each(|goal| self.place_followers(self.bodies[goal.link.0].mount.mechanism, positions));
            let mut jacobian = self.linearize(goals, joints, positions, &mut errors);
            let is_stuck = is_hasty
                && iteration % PATIENCE.0 == 0
                && errors.norm() > PATIENCE.1 * std::mem::replace(&mut earlier, errors.norm());
            if errors.norm() < CONVERGED || joints.is_empty() || is_stuck {
                break;
            }
            // A joint that would push into its limit is taken out, and the others make up for it.
            while let Some(solved) = damped_least_squares(&jacobian, &errors) {
                change = solved;
                let blocked = data().find(|&(column, joint)| {
                    let position = positions[joint.position];
                    (position <= joint.range[0] && change[column] < 0.0)
                        || (position >= joint.range[1] && change[column] > 0.0)
                });
                let Some((column, _)) = blocked else { break };
                jacobian.column_mut(column).fill(0.0);
            }
            change *= (MAX_MOVE / change.amax()).min(1.0);
        }
        errors
    }

    /// Says which goal is missed by more than the tolerance, if any.
    fn miss(
        &self,
        goals: &[Goal],
        joints: &[JointId],
        positions: &[f64],
        (errors, tolerance): (&DVector<f64>, [f64; 2]),
    ) -> Option<Error> {
        let data = || joints.iter().map(|joint| &self.joints[joint.0]).enumerate();
        for (goal, error) in goals.iter().zip(errors.as_slice().chunks(6).map(Motion::from_slice)) {
            let (distance, angle) = (error.linear.norm(), error.angular.norm());
            if !(distance <= tolerance[0] && angle <= tolerance[1]) {
                let at_limit = |&(_, joint): &(usize, &JointData)| joint.range.contains(&positions[joint.position]);
                let stopped: Vec<&str> = data().filter(at_limit).map(|(_, joint)| joint.name.as_str()).collect();
                let cause = match (joints, &stopped[..]) {
                    ([], _) => " (no joint is free to move it)".into(),
                    (_, []) => String::new(),
                    _ => format!(" (at a limit: {})", stopped.join(", ")),
                };
                return Some(Error::new(format!(
                    "link \"{}\" cannot reach its pose: {distance:.6} m and {angle:.6} rad remain{cause}",
                    self.body_name(goal.link)
                )));
            }
        }
        None
    }

    /// Fills in what remains to each goal, and returns how the joints move the links. Both have six
    /// rows a goal, which are zero where it leaves the link free.
    fn linearize(
        &self,
        goals: &[Goal],
        joints: &[JointId],
        positions: &[f64],
        errors: &mut DVector<f64>,
    ) -> DMatrix<f64> {
        let mut jacobian = DMatrix::zeros(errors.len(), joints.len());
        let mut kinematics = Kinematics::default();
        for (index, goal) in goals.iter().enumerate() {
            let pose = self.locate(goal.link, positions, &mut kinematics) * Pose::from(goal.offset);
            let shift = goal.position.map(|position| position - pose.translation.vector);
            let turn = goal.rotation.map(|rotation| turn_between(&pose.rotation, &rotation));
            let error = Motion::new(shift.unwrap_or_default(), turn.unwrap_or_default());
            errors.as_mut_slice()[6 * index..][..6].copy_from_slice(&error.to_array());
            for moved in self.chain(goal.link) {
                let joint = &self.joints[moved];
                let (leader, ratio) =
                    joint.coupling.map_or((moved, 1.0), |coupling| (coupling.leader, coupling.multiplier));
                let Some(column) = joints.iter().position(|free| free.0 == leader) else { continue };
                let axis = kinematics.axes()[joint.dof - self.mechanisms[joint.mechanism].dofs.start] * ratio;
                let linear = shift.map(|_| axis.at(&(pose.translation.vector - kinematics.origin())));
                let rates = Motion::new(linear.unwrap_or_default(), turn.map(|_| axis.angular).unwrap_or_default());
                for (row, rate) in rates.to_array().into_iter().enumerate() {
                    jacobian[(6 * index + row, column)] += rate;
                }
            }
        }
        jacobian
    }
}

/// Jᵀ (J Jᵀ + λ I)⁻¹ e.
fn damped_least_squares(jacobian: &DMatrix<f64>, errors: &DVector<f64>) -> Option<DVector<f64>> {
    let mut matrix = jacobian * jacobian.transpose();
    let damping = errors.norm_squared() + MIN_DAMPING;
    (0..errors.len()).for_each(|row| matrix[(row, row)] += damping);
    Some(jacobian.tr_mul(&matrix.cholesky()?.solve(errors)))
}
