//! A robot's Cartesian impedance controller.

use super::Member;
use crate::builder::limits::{finite, near};
use crate::model::Mount;
use crate::model::tasks::{Crew, Task};
use crate::{CartesianDrive, DriveMode, Error, ErrorKind, Force, JointControl, Model, Pose};
use nalgebra::{Matrix6, Vector3, Vector6};

/// An arm can move its link in as many ways as its Jacobian has singular values above this, in any of so many random poses.
const LEAST_SINGULAR_VALUE: f64 = 1e-3;
const POSES: usize = 4;

/// Springs and dampers at a point of a link, as described at [`CartesianDrive`]. The target is that
/// point's start pose, until waypoints move it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CartesianImpedance {
    /// One of the robot's own links by its plain name, or as `ROBOT.LINK` one of a robot mounted on
    /// it. Only the robot's own joints supply the wrench.
    pub link: String,
    /// The controlled point, in the link's frame.
    pub offset: Vector3<f64>,
    /// Along the target's x, y and z, then about them.
    pub stiffness: [f64; 6],
    /// Along the target's x, y and z, then about them.
    pub damping: [f64; 6],
    /// Feed-forward, at the controlled point, in world axes.
    pub wrench: Force,
    /// On the way to a controlled link, its springs and dampers act only where they do not disturb the task.
    /// For the robot's other joints it is plain joint impedance.
    pub posture: JointControl,
    /// Further links under control, such as a second hand.
    pub others: Vec<ControlledLink>,
    /// Whether poses, velocities and wrenches are in the frame of the robot's root link, and not in the world's.
    pub in_base_frame: bool,
}

/// A further link of a [`CartesianImpedance`], whose fields of these names it has.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ControlledLink {
    /// Its name.
    pub link: String,
    /// The controlled point.
    pub offset: Vector3<f64>,
    /// Along the target's x, y and z, then about them.
    pub stiffness: [f64; 6],
    /// Along the target's x, y and z, then about them.
    pub damping: [f64; 6],
    /// Feed-forward.
    pub wrench: Force,
}

impl CartesianImpedance {
    /// At a link's origin, with no wrench and no posture gains.
    pub fn new(link: impl Into<String>, stiffness: [f64; 6], damping: [f64; 6]) -> Self {
        Self {
            link: link.into(),
            offset: Vector3::zeros(),
            stiffness,
            damping,
            wrench: Force::ZERO,
            posture: JointControl::default(),
            others: Vec::new(),
            in_base_frame: false,
        }
    }

    /// Its own link, and then the others.
    pub(crate) fn links(&self) -> impl Iterator<Item = ControlledLink> {
        let Self { offset, stiffness, damping, wrench, .. } = *self;
        std::iter::once(ControlledLink { link: self.link.clone(), offset, stiffness, damping, wrench })
            .chain(self.others.iter().cloned())
    }

    pub(super) fn apply(&self, member: &Member<'_>, model: &mut Model, fixed: bool) -> Result<(), Error> {
        self.posture.apply(member, model, fixed, ["posture_stiffness", "posture_damping"])?;
        self.links().try_for_each(|link| link.add_to(member, model, self))
    }
}

impl ControlledLink {
    /// At a link's origin, with no wrench.
    pub fn new(link: impl Into<String>, stiffness: [f64; 6], damping: [f64; 6]) -> Self {
        Self { link: link.into(), offset: Vector3::zeros(), stiffness, damping, wrench: Force::ZERO }
    }

    fn add_to(&self, member: &Member<'_>, model: &mut Model, controller: &CartesianImpedance) -> Result<(), Error> {
        near("offset", &self.offset)?;
        let link = member.link(model, &self.link)?;
        let offset = Pose::from(self.offset);
        let joints: Vec<usize> = model.chain(link).filter(|joint| member.joints.contains(joint)).collect();
        if let Some(&follower) = joints.iter().find(|&&joint| model.joints[joint].coupling.is_some()) {
            let name = &model.joints[follower].name;
            return Err(Error::new(format!(
                "`link` hangs on joint \"{name}\", which mimics another; name a link above it"
            ))
            .about("link"));
        }
        if let Some(&joint) = joints.iter().find(|&&joint| model.initial.drives[joint].mode != DriveMode::Impedance) {
            return Err(Error::new(format!(
                "joint \"{}\" moves `link`, so it can have no mode of its own",
                model.joints[joint].name
            ))
            .about("link"));
        }
        let Some(&last) = joints.last() else {
            return Err(Error::new(format!("no joint of this robot moves link \"{}\"", model.body_name(link))));
        };
        if model.tasks.iter().any(|task| task.link == link && task.robot == member.robot.name) {
            return Err(Error::new(format!("link \"{}\" is given twice", model.body_name(link)))
                .of(ErrorKind::Duplicate)
                .about("link"));
        }
        let mount = model.bodies[link.0].mount;
        let root = crate::BodyId(member.bodies.start);
        let frame = Mount { offset: mount.offset * offset, ..mount };
        let (length, ranks) = measure(model, &frame, &joints);
        let task = Task {
            name: if controller.others.is_empty() { &member.robot.name } else { model.body_name(link) }.into(),
            robot: member.robot.name.clone(),
            link,
            frame,
            offset,
            base: controller.in_base_frame.then_some(root),
            links: [last - model.mechanisms[mount.mechanism].joints.start + 1, model.bodies[root.0].mount.link],
            joints,
            length,
            ranks,
            path: None,
        };
        let Self { stiffness, damping, wrench, .. } = *self;
        let target = task.start(model) * offset;
        let drive = CartesianDrive { stiffness, damping, wrench, target, ..CartesianDrive::default() };
        drive.validate()?;
        finite("stiffness", &stiffness).and(finite("damping", &damping)).and(finite("wrench", &wrench.to_array()))?;
        enlist(model, &task);
        model.tasks.push(task);
        model.mechanisms[mount.mechanism].tasks.end = model.tasks.len();
        model.initial.cartesian_drives.push(drive);
        model.initial.cartesian_impulses.push([0.0; 6]);
        Ok(())
    }
}

impl Task {
    /// Its link's pose at time zero, in the frame of its targets.
    pub(super) fn start(&self, model: &Model) -> Pose {
        let at_start = |body| model.pose_at(body, &model.initial.positions);
        self.base.map_or(at_start(self.link), |base| at_start(base).inv_mul(&at_start(self.link)))
    }
}

/// Puts the next task in its crew. Two chains from one root that share any joint share their first.
fn enlist(model: &mut Model, task: &Task) {
    let place = model.crews.iter().position(|crew| crew.joints[0] == task.joints[0]).unwrap_or_else(|| {
        model.crews.push(Crew { mechanism: task.frame.mechanism, tasks: Vec::new(), joints: Vec::new() });
        model.crews.len() - 1
    });
    let crew = &mut model.crews[place];
    crew.tasks.push(model.tasks.len());
    crew.joints.extend(&task.joints);
    crew.joints.sort_unstable();
    crew.joints.dedup();
}

/// The length of the arm from its first joint to `frame`, and [`Task::ranks`].
fn measure(model: &mut Model, frame: &Mount, joints: &[usize]) -> (f64, [usize; 3]) {
    model.with_spare_positions(frame.mechanism, |model, positions| {
        let mechanism = &model.mechanisms[frame.mechanism];
        let kinematics = model.kinematics_at(frame.mechanism, positions);
        let origins = joints.iter().map(|joint| kinematics.poses()[joint - mechanism.joints.start + 1]);
        let stops: Vec<_> = origins
            .chain([kinematics.poses()[frame.link] * frame.offset])
            .map(|pose| pose.translation.vector)
            .collect();
        let length: f64 = stops.array_windows().map(|[from, to]| (to - from).norm()).sum();
        let length = if length > 0.0 { length } else { 1.0 };
        let mut ranks = [0; 3];
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..POSES {
            for joint in joints.iter().map(|&joint| &model.joints[joint]) {
                positions[joint.position] += (random.f64() - 0.5) * if joint.slides { length } else { 3.0 };
            }
            let kinematics = model.kinematics_at(frame.mechanism, positions);
            let mut gram = Matrix6::zeros();
            let arm = (kinematics.poses()[frame.link] * frame.offset).translation.vector - kinematics.origin();
            for joint in joints.iter().map(|&joint| &model.joints[joint]) {
                let axis = kinematics.axes()[joint.dof - mechanism.dofs.start];
                let linear = axis.at(&arm) / if joint.slides { 1.0 } else { length };
                let column = Vector6::from(crate::Motion::new(linear, axis.angular).to_array());
                gram += column * column.transpose();
            }
            for (rank, (first, size)) in ranks.iter_mut().zip([(0, 6), (0, 3), (3, 3)]) {
                let squares = gram.view((first, first), (size, size)).symmetric_eigenvalues();
                *rank = squares.iter().filter(|&&square| square > LEAST_SINGULAR_VALUE.powi(2)).count().max(*rank);
            }
        }
        (length, ranks)
    })
}
