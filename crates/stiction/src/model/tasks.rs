//! The frames that Cartesian controllers move, and the joints that serve them.

use super::Mount;
use super::pose_path::PosePath;
use crate::{BodyId, Error, Model, Pose};

/// The Cartesian impedance controller of one link, in one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CartesianId(pub(crate) usize);

/// The constant part of a Cartesian controller.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    /// Its robot's, or its link's if the robot has several.
    pub name: String,
    pub robot: String,
    pub link: BodyId,
    /// The link in whose frame its targets are, if they are not in the world's.
    pub base: Option<BodyId>,
    /// The controlled frame.
    pub frame: Mount,
    /// The controlled point in its link's frame.
    pub offset: Pose,
    /// The robot's own joints on the way to the frame.
    pub joints: Vec<usize>,
    /// The tree's links after the last of those joints, and before the first.
    pub links: [usize; 2],
    /// From its first joint to its point, in metres.
    pub length: f64,
    /// In how many ways its joints can move the frame in a regular pose: in all, its point, and its axes.
    pub ranks: [usize; 3],
    pub path: Option<PosePath>,
}

/// The controllers that share joints, as two hands on one torso do. They have one null space, and saturate together.
#[derive(Clone, Debug)]
pub(crate) struct Crew {
    pub mechanism: usize,
    pub tasks: Vec<usize>,
    pub joints: Vec<usize>,
}

impl Model {
    /// Finds a Cartesian impedance controller by its link, as `ROBOT.LINK`, or the first of a robot by that one's name.
    pub fn cartesian(&self, name: &str) -> Result<CartesianId, Error> {
        let found = self.tasks.iter().position(|task| task.robot == name || self.body_name(task.link) == name);
        let names = self.tasks.iter().map(|task| task.name.as_str());
        found.map(CartesianId).ok_or_else(|| Error::unknown("robot under Cartesian impedance", name, names))
    }

    /// All Cartesian controllers.
    pub fn cartesians(&self) -> impl ExactSizeIterator<Item = CartesianId> + Clone + use<> {
        (0..self.tasks.len()).map(CartesianId)
    }

    /// A Cartesian controller's name: its robot's, or its link's if the robot has several.
    pub fn cartesian_name(&self, controller: CartesianId) -> &str {
        &self.tasks[controller.0].name
    }

    /// The name of the robot whose joints serve a Cartesian controller, and the link that they move.
    #[doc(hidden)]
    pub fn cartesian_parts(&self, controller: CartesianId) -> (&str, BodyId) {
        (&self.tasks[controller.0].robot, self.tasks[controller.0].link)
    }
}
