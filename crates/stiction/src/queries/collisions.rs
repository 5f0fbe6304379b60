//! Which bodies would collide at other joint positions, for planners.

use super::proximity::Solid;
use crate::error::finite;
use crate::state::amendments::Attachment;
use crate::{BodyId, Error, JointId, Pose, Simulation};
use stiction_collision::{Bounds, Index, NarrowPhase};
use stiction_dynamics as dynamics;
use stiction_dynamics::Kinematics;

/// What rests on something is up to this deep in it (m), and does not collide.
const RESTING: f64 = 1e-6;

/// Tries positions of some joints against a simulation's world as it now is. It is quicker than
/// [`Simulation::collisions`] for many, since it sorts the obstacles once.
pub struct CollisionChecker<'a> {
    simulation: &'a Simulation,
    joints: Vec<JointId>,
    margin: f64,
    /// The joints' mechanisms, and then those of the bodies that they carry; and the kinematics of each.
    mechanisms: Vec<usize>,
    load: Vec<Attachment>,
    kinematics: Vec<Kinematics>,
    positions: Vec<f64>,
    /// The shapes of those mechanisms with their boxes, and all others.
    movers: Vec<Solid<'a>>,
    bounds: Vec<Bounds>,
    /// For each mover, the last joint that moves it. Two with the same one keep their distance.
    drivers: Vec<Option<usize>>,
    obstacles: Vec<Solid<'a>>,
    index: Index,
    narrow: NarrowPhase,
    found: Vec<[BodyId; 2]>,
}

impl std::fmt::Debug for CollisionChecker<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("CollisionChecker").field("margin", &self.margin).finish_non_exhaustive()
    }
}

impl Simulation {
    /// The pairs of bodies that would be nearer than `margin` (m) if `joints` had these positions, sorted. They are
    /// those that collide in a step, and that these joints move against each other, with what is attached. With no joints,
    /// they are all pairs at the present pose. Things that only touch do not collide at a margin of zero.
    pub fn collisions(&self, joints: &[JointId], positions: &[f64], margin: f64) -> Result<Vec<[BodyId; 2]>, Error> {
        self.checker(joints, margin, 1)?.collisions(positions).map(<[_]>::to_vec)
    }

    /// For many calls of [`collisions`](Self::collisions) with these joints.
    pub fn collision_checker(&self, joints: &[JointId], margin: f64) -> Result<CollisionChecker<'_>, Error> {
        self.checker(joints, margin, usize::MAX)
    }

    fn checker(&self, joints: &[JointId], margin: f64, calls: usize) -> Result<CollisionChecker<'_>, Error> {
        finite("margin", [&margin])?;
        let mut mechanisms = Vec::from_iter(joints.iter().map(|joint| self.model.joints[joint.0].mechanism));
        mechanisms.sort_unstable();
        mechanisms.dedup();
        let load = self.load_of(&mut mechanisms);
        let moves = |body: BodyId| mechanisms.contains(&self.model.bodies[body.0].mount.mechanism);
        let movers = self.solids(moves);
        let obstacles = self.solids(|body| !moves(body));
        let searches = if joints.is_empty() { obstacles.len() } else { movers.len() };
        let is_driven =
            |&joint: &usize| joints.contains(&self.model.joint_leader(JointId(joint)).unwrap_or(JointId(joint)));
        let driver = |solid: &Solid<'_>| {
            let mechanism = |body: BodyId| self.model.bodies[body.0].mount.mechanism;
            let carrier = load
                .iter()
                .rfold(solid.body, |body, own| if mechanism(own.body) == mechanism(body) { own.to } else { body });
            self.model.chain(carrier).rfind(is_driven)
        };
        Ok(CollisionChecker {
            drivers: movers.iter().map(driver).collect(),
            simulation: self,
            joints: joints.to_vec(),
            margin: margin - RESTING,
            kinematics: vec![Kinematics::default(); mechanisms.len()],
            mechanisms,
            load,
            positions: self.state.positions.clone(),
            bounds: Vec::with_capacity(movers.len()),
            index: Index::new(obstacles.iter().map(Solid::bounds), calls.saturating_mul(searches)),
            movers,
            obstacles,
            narrow: NarrowPhase::default(),
            found: Vec::new(),
        })
    }
}

impl CollisionChecker<'_> {
    /// As [`Simulation::collisions`].
    pub fn collisions(&mut self, positions: &[f64]) -> Result<&[[BodyId; 2]], Error> {
        self.find(positions, usize::MAX)
    }

    /// Whether there is any such pair. It stops at the first.
    pub fn collides(&mut self, positions: &[f64]) -> Result<bool, Error> {
        self.find(positions, 1).map(|found| !found.is_empty())
    }

    fn find(&mut self, positions: &[f64], most: usize) -> Result<&[[BodyId; 2]], Error> {
        if positions.len() != self.joints.len() {
            return Err(Error::new(format!(
                "`positions` must be {} numbers, not {}",
                self.joints.len(),
                positions.len()
            )));
        }
        finite("positions", positions)?;
        self.pose(positions);
        let Self { simulation, movers, bounds, drivers, obstacles, index, narrow, found, margin, .. } = self;
        let model = &simulation.model;
        let room = margin.max(0.0);
        let class = |solid: &Solid<'_>| {
            solid.collider.map(|own| &model.colliders[own]).or(model.flexible(solid.body).map(|own| &own.surface))
        };
        found.clear();
        let mut test = |sides: [&Solid<'_>; 2]| {
            let meets = match sides.map(|side| side.collider) {
                [Some(first), Some(second)] => model.scene.can_meet(first, second),
                _ => (class(sides[0]).zip(class(sides[1])))
                    .is_some_and(|(first, second)| !model.scene.keeps_apart([first.class, second.class])),
            };
            let bodies = [sides[0].body.min(sides[1].body), sides[0].body.max(sides[1].body)];
            let is_new = found.len() < most && found.last() != Some(&bodies);
            if meets
                && is_new
                && narrow.are_within(sides.map(|side| &*side.shape), sides.map(|side| &side.pose), *margin)
            {
                found.push(bodies);
            }
        };
        // Two shapes of one mechanism meet only if they are an inner pair.
        let may_meet = |[first, second]: [&Solid<'_>; 2]| {
            model.bodies[first.body.0].mount.mechanism != model.bodies[second.body.0].mount.mechanism
                || first.collider.zip(second.collider).is_some_and(|pair| model.scene.is_inner_pair(pair.into()))
        };
        for (place, (own, around)) in movers.iter().zip(&*bounds).enumerate() {
            let around = around.grown(room);
            if drivers[place].is_some() {
                index.for_each_near(&around, |other| test([own, &obstacles[other]]));
            }
            for other in (place + 1..movers.len()).filter(|&other| drivers[other] != drivers[place]) {
                if around.overlaps(&bounds[other]) && may_meet([own, &movers[other]]) {
                    test([own, &movers[other]]);
                }
            }
        }
        for (place, own) in obstacles.iter().enumerate().filter(|_| self.joints.is_empty()) {
            index.for_each_near(&own.bounds().grown(room), |other| {
                if other > place && may_meet([own, &obstacles[other]]) {
                    test([own, &obstacles[other]]);
                }
            });
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// Puts the movers where these joint positions have them.
    fn pose(&mut self, given: &[f64]) {
        let Self { simulation, joints, mechanisms, load, kinematics, positions, movers, bounds, .. } = self;
        let model = &simulation.model;
        let robots = mechanisms.len() - load.len();
        joints.iter().zip(given).for_each(|(joint, &position)| positions[model.joints[joint.0].position] = position);
        let pose = |kinematics: &[Kinematics], mount: &crate::model::Mount| -> Pose {
            let place = mechanisms.iter().position(|&own| own == mount.mechanism).expect("it is one of the movers");
            kinematics[place].poses()[mount.link] * mount.offset
        };
        for (place, &index) in mechanisms.iter().enumerate() {
            let mechanism = &model.mechanisms[index];
            if let Some(carried) = place.checked_sub(robots).map(|own| &load[own]) {
                let [own, carrier] = [carried.body, carried.to].map(|body| &model.bodies[body.0].mount);
                let root = pose(kinematics, carrier) * carried.pose * own.offset.inverse();
                positions[mechanism.positions.clone()][..7].copy_from_slice(&crate::pose_to_array(&root));
            }
            model.place_followers(index, positions);
            dynamics::forward_kinematics(
                &mechanism.tree,
                &positions[mechanism.positions.clone()],
                &mut kinematics[place],
            );
        }
        bounds.clear();
        for solid in movers {
            solid.collider.into_iter().for_each(|own| solid.pose = pose(kinematics, &model.colliders[own].mount));
            bounds.push(solid.bounds());
        }
    }
}
