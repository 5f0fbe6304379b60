//! From urdf-rs's lists of links and joints to a checked tree.

use crate::error::{Place, suggestion};
use crate::tidy::Tidy;
use crate::{Error, Pose};
use nalgebra::Rotation3;
use std::collections::{HashMap, HashSet};
use stiction_input::limits::CHAIN_JOINTS;

pub(crate) struct Tree<'a> {
    pub robot: &'a urdf_rs::Robot,
    /// The element of each of the robot's links.
    pub links: Vec<&'a Tidy>,
    /// The element of each of the robot's joints.
    pub joints: Vec<&'a Tidy>,
    pub root: usize,
    /// Depth first.
    pub steps: Vec<Step>,
}

/// A joint and its child by their places in the file, and its parent by its place in the tree.
pub(crate) struct Step {
    pub joint: usize,
    pub child: usize,
    pub parent: usize,
}

pub(crate) fn pose(origin: &urdf_rs::Pose) -> Pose {
    let [roll, pitch, yaw] = origin.rpy.0;
    Pose::from_parts(origin.xyz.0.into(), Rotation3::from_euler_angles(roll, pitch, yaw))
}

impl<'a> Tree<'a> {
    pub fn new(robot: &'a urdf_rs::Robot, tidy: &'a Tidy) -> Result<Self, Error> {
        let (links, joints) = (tidy.all("link").collect(), tidy.all("joint").collect());
        let mut tree = Self { robot, links, joints, root: 0, steps: Vec::new() };
        (tree.root, tree.steps) = tree.depth_first(&tidy.place)?;
        Ok(tree)
    }

    fn at_link(&self, link: usize, cause: &str) -> Error {
        self.links[link].place.error(format!("link \"{}\": {cause}", self.robot.links[link].name))
    }

    pub fn at_joint(&self, joint: usize, cause: &str) -> Error {
        self.joints[joint].place.error(format!("joint \"{}\": {cause}", self.robot.joints[joint].name))
    }

    /// An error in one of a joint's elements.
    pub fn in_joint(&self, joint: usize, tag: &'static str, cause: &str) -> Error {
        let place = &self.joints[joint].part(tag).place;
        place.error(format!("joint \"{}\": <{tag}>: {cause}", self.robot.joints[joint].name))
    }

    /// The root link, and the joints below it.
    fn depth_first(&self, file: &Place) -> Result<(usize, Vec<Step>), Error> {
        let (links, joints) = (&self.robot.links, &self.robot.joints);
        let (mut indices, mut joint_names) = (HashMap::new(), HashMap::new());
        if let Some(twin) = (0..links.len()).find(|&link| indices.insert(&links[link].name, link).is_some()) {
            return Err(self.at_link(twin, "another link has this name"));
        }
        if let Some(twin) = (0..joints.len()).find(|&joint| joint_names.insert(&joints[joint].name, ()).is_some()) {
            return Err(self.at_joint(twin, "another joint has this name"));
        }
        let mut above = vec![None::<(usize, usize)>; links.len()];
        let mut below = vec![Vec::new(); links.len()];
        for (index, joint) in joints.iter().enumerate() {
            let find = |tag, name: &String| {
                indices.get(name).copied().ok_or_else(|| {
                    let hint = suggestion(name, links.iter().map(|link| link.name.as_str()));
                    self.in_joint(index, tag, &format!("there is no link \"{name}\"{hint}"))
                })
            };
            let (parent, child) = (find("parent", &joint.parent.link)?, find("child", &joint.child.link)?);
            if let Some((other, other_parent)) = above[child].replace((index, parent)) {
                let ancestry = |mut link: usize| {
                    std::iter::from_fn(|| above[link].inspect(|step| link = step.1).map(|step| step.0))
                        .take(joints.len())
                        .collect::<HashSet<_>>()
                };
                let (own, others) = (ancestry(parent), ancestry(other_parent));
                let mut cycle: Vec<usize> = own.symmetric_difference(&others).copied().collect();
                cycle.extend([other, index]);
                return Err(self.at_joint(
                    index,
                    &format!(
                        "link \"{}\" has two parents, so these joints form a loop: {}",
                        joint.child.link,
                        self.joint_names(cycle)
                    ),
                ));
            }
            below[parent].push((index, child));
        }

        let roots: Vec<usize> = (0..links.len()).filter(|&link| above[link].is_none()).collect();
        if let [first, second, ..] = roots[..] {
            return Err(self.at_link(
                second,
                &format!("no joint leads to it, nor to \"{}\"; a robot has one root", links[first].name),
            ));
        }
        let children = |link: usize, parent: usize| {
            below[link].iter().rev().map(move |&(joint, child)| Step { joint, child, parent })
        };
        let (mut order, mut pending): (Vec<Step>, Vec<Step>) =
            (Vec::new(), roots.iter().flat_map(|&root| children(root, 0)).collect());
        let mut depths = vec![0];
        while let Some(step) = pending.pop() {
            let depth = depths[step.parent] + 1;
            CHAIN_JOINTS.check(depth).map_err(|excess| self.at_joint(step.joint, &format!("the robot {excess}")))?;
            depths.push(depth);
            pending.extend(children(step.child, order.len() + 1));
            order.push(step);
        }
        if order.len() < joints.len() {
            let mut reached = vec![false; joints.len()];
            order.iter().for_each(|step| reached[step.joint] = true);
            let stray: Vec<usize> = (0..joints.len()).filter(|&joint| !reached[joint]).collect();
            return Err(self.at_joint(
                stray[0],
                &format!("these joints form a cycle or hang on one: {}", self.joint_names(stray)),
            ));
        }
        Ok((*roots.first().ok_or_else(|| file.error("<robot>: it has no links"))?, order))
    }

    pub fn joint_names(&self, mut joints: Vec<usize>) -> String {
        joints.sort_unstable();
        joints.dedup();
        joints.iter().map(|&joint| format!("\"{}\"", self.robot.joints[joint].name)).collect::<Vec<_>>().join(", ")
    }
}
