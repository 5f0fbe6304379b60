//! From urdf-rs's lists of links and joints to a checked tree.

use crate::resolve::Resolver;
use crate::tidy::Tidy;
use crate::{Description, Error, Geometry, Inertial, Joint, JointKind, Link, Mesh, Mimic, Part, Pose};
use nalgebra::{Matrix3, Rotation3, Unit, Vector3};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

struct Reader<'a> {
    robot: &'a urdf_rs::Robot,
    tidy: Tidy,
    path: &'a Path,
    resolver: &'a Resolver,
    meshes: HashMap<(&'a str, [u64; 3]), Arc<Mesh>>,
}

pub(crate) fn arrange(
    robot: &urdf_rs::Robot,
    tidy: Tidy,
    path: &Path,
    resolver: &Resolver,
) -> Result<Description, Error> {
    let mut reader = Reader { robot, tidy, path, resolver, meshes: HashMap::new() };
    let (root, order) = reader.depth_first()?;
    let mut links = vec![reader.link(root)?];
    let mut joints = Vec::new();
    for step in &order {
        links.push(reader.link(step.child)?);
        joints.push(reader.joint(step, &order)?);
    }
    Ok(Description { name: robot.name.clone(), links, joints, warnings: reader.tidy.warnings })
}

/// A joint and its child by their places in the file, and its parent by its place in the tree.
struct Step {
    joint: usize,
    child: usize,
    parent: usize,
}

fn pose(origin: &urdf_rs::Pose) -> Pose {
    let [roll, pitch, yaw] = origin.rpy.0;
    Pose::from_parts(origin.xyz.0.into(), Rotation3::from_euler_angles(roll, pitch, yaw))
}

impl<'a> Reader<'a> {
    fn at_link(&self, link: usize, cause: &str) -> Error {
        Error::new(
            self.path,
            Some(self.tidy.link_lines[link]),
            format!("link \"{}\": {cause}", self.robot.links[link].name),
        )
    }

    fn at_joint(&self, joint: usize, cause: &str) -> Error {
        Error::new(
            self.path,
            Some(self.tidy.joint_lines[joint]),
            format!("joint \"{}\": {cause}", self.robot.joints[joint].name),
        )
    }

    fn warn(&mut self, warning: Error) {
        self.tidy.warnings.push(warning.to_string());
    }

    /// The root link, and the joints below it.
    fn depth_first(&self) -> Result<(usize, Vec<Step>), Error> {
        let (links, joints) = (&self.robot.links, &self.robot.joints);
        let (mut indices, mut joint_names) = (HashMap::new(), HashMap::new());
        if let Some(twin) = (0..links.len()).find(|&link| indices.insert(&links[link].name, link).is_some()) {
            return Err(self.at_link(twin, "another link has this name"));
        }
        if let Some(twin) = (0..joints.len()).find(|&joint| joint_names.insert(&joints[joint].name, ()).is_some()) {
            return Err(self.at_joint(twin, "another joint has this name"));
        }
        let (mut above, mut below) = (vec![None::<(usize, usize)>; links.len()], vec![Vec::new(); links.len()]);
        for (index, joint) in joints.iter().enumerate() {
            let find = |name: &String| {
                indices.get(name).copied().ok_or_else(|| self.at_joint(index, &format!("there is no link \"{name}\"")))
            };
            let (parent, child) = (find(&joint.parent.link)?, find(&joint.child.link)?);
            if let Some((other, other_parent)) = above[child].replace((index, parent)) {
                let ancestry = |mut link: usize| {
                    std::iter::from_fn(|| above[link].inspect(|step| link = step.1).map(|step| step.0))
                        .take(joints.len())
                        .collect::<Vec<_>>()
                };
                let (own, others) = (ancestry(parent), ancestry(other_parent));
                let mut cycle: Vec<usize> = own
                    .iter()
                    .chain(&others)
                    .copied()
                    .filter(|joint| own.contains(joint) != others.contains(joint))
                    .collect();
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
        while let Some(step) = pending.pop() {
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
        Ok((*roots.first().ok_or_else(|| Error::new(self.path, None, "the robot has no links"))?, order))
    }

    fn joint_names(&self, mut joints: Vec<usize>) -> String {
        joints.sort_unstable();
        joints.dedup();
        joints.iter().map(|&joint| format!("\"{}\"", self.robot.joints[joint].name)).collect::<Vec<_>>().join(", ")
    }

    fn link(&mut self, index: usize) -> Result<Link, Error> {
        let link = &self.robot.links[index];
        let (frame, moments) = (pose(&link.inertial.origin), &link.inertial.inertia);
        let written = Matrix3::new(
            moments.ixx,
            moments.ixy,
            moments.ixz,
            moments.ixy,
            moments.iyy,
            moments.iyz,
            moments.ixz,
            moments.iyz,
            moments.izz,
        );
        let inertia = frame.rotation * written * frame.rotation.inverse();
        let inertial = Inertial { mass: link.inertial.mass.value, center: frame.translation.vector, inertia };

        let (mut collisions, mut visuals) = (Vec::new(), Vec::new());
        for collision in &link.collision {
            let geometry = self
                .geometry(&collision.geometry)
                .map_err(|cause| self.at_link(index, &format!("<collision>: {cause}")))?;
            collisions.push(Part { pose: pose(&collision.origin), geometry, color: None });
        }
        for visual in &link.visual {
            match self.geometry(&visual.geometry) {
                Ok(geometry) => visuals.push(Part { pose: pose(&visual.origin), geometry, color: self.color(visual) }),
                Err(cause) => {
                    let brief = cause.split(" (tried").next().unwrap_or_default();
                    self.warn(self.at_link(index, &format!("a <visual> is left out: {brief}")));
                }
            }
        }
        Ok(Link { name: link.name.clone(), inertial, collisions, visuals, implied: false })
    }

    /// A visual's own colour, or that of the material of the same name anywhere in the file.
    fn color(&self, visual: &urdf_rs::Visual) -> Option<[f64; 4]> {
        let own = visual.material.as_ref()?;
        let inline =
            self.robot.links.iter().flat_map(|link| &link.visual).filter_map(|visual| visual.material.as_ref());
        let mut named = std::iter::once(own)
            .chain(&self.robot.materials)
            .chain(inline)
            .filter(|material| material.name == own.name);
        named.find_map(|material| Some(material.color.as_ref()?.rgba.0))
    }

    fn geometry(&mut self, geometry: &'a urdf_rs::Geometry) -> Result<Geometry, String> {
        Ok(match geometry {
            urdf_rs::Geometry::Box { size } => Geometry::Box(size.0.into()),
            urdf_rs::Geometry::Sphere { radius } => Geometry::Sphere(*radius),
            urdf_rs::Geometry::Cylinder { radius, length } => Geometry::Cylinder(*radius, *length),
            urdf_rs::Geometry::Capsule { radius, length } => Geometry::Capsule(*radius, *length),
            urdf_rs::Geometry::Mesh { filename, scale } => {
                let scale = scale.map_or([1.0; 3], |scale| scale.0);
                let key = (filename.as_str(), scale.map(f64::to_bits));
                if !self.meshes.contains_key(&key) {
                    let mesh = Mesh::from_file(&self.resolver.find(filename)?, &scale.into())
                        .map_err(|cause| cause.to_string())?;
                    self.meshes.insert(key, Arc::new(mesh));
                }
                Geometry::Mesh(self.meshes[&key].clone())
            }
        })
    }

    fn joint(&mut self, step: &Step, order: &[Step]) -> Result<Joint, Error> {
        let (index, joint) = (step.joint, &self.robot.joints[step.joint]);
        let kind = match joint.joint_type {
            urdf_rs::JointType::Fixed => JointKind::Fixed,
            urdf_rs::JointType::Prismatic => JointKind::Prismatic,
            _ => JointKind::Revolute,
        };
        let (moves, limit) = (kind != JointKind::Fixed, &joint.limit);
        let axis = match Unit::try_new(Vector3::from(joint.axis.xyz.0), 0.0) {
            None if moves => return Err(self.at_joint(index, "<axis>: xyz=\"0 0 0\" has no direction")),
            axis => axis.unwrap_or(Vector3::x_axis()),
        };
        let bounded = moves && joint.joint_type != urdf_rs::JointType::Continuous;
        let unset = limit.lower > limit.upper || (limit.lower == 0.0 && limit.upper == 0.0);
        if bounded && unset {
            self.warn(
                self.at_joint(
                    index,
                    &format!("the range {} to {} is taken to mean no limits", limit.lower, limit.upper),
                ),
            );
        }
        if moves && limit.effort <= 0.0 && joint.mimic.is_none() {
            self.warn(self.at_joint(index, "with no positive effort limit, its drive is unlimited"));
        }
        Ok(Joint {
            name: joint.name.clone(),
            kind,
            parent: step.parent,
            origin: pose(&joint.origin),
            axis,
            range: (bounded && !unset).then_some([limit.lower, limit.upper]),
            effort: (limit.effort > 0.0).then_some(limit.effort),
            damping: joint.dynamics.as_ref().map_or(0.0, |dynamics| dynamics.damping),
            friction: joint.dynamics.as_ref().map_or(0.0, |dynamics| dynamics.friction),
            mimic: if moves { self.mimic(index, order)? } else { None },
            floating: false,
        })
    }

    /// Follows a chain of mimics to the joint that leads them all.
    fn mimic(&self, follower: usize, order: &[Step]) -> Result<Option<Mimic>, Error> {
        let joints = &self.robot.joints;
        let (mut chain, mut result) = (vec![follower], None::<Mimic>);
        while let Some(mimic) = &joints[chain[chain.len() - 1]].mimic {
            let leads = |step: &Step| {
                joints[step.joint].name == mimic.joint && joints[step.joint].joint_type != urdf_rs::JointType::Fixed
            };
            let unknown = || {
                self.at_joint(chain[chain.len() - 1], &format!("<mimic>: there is no moving joint \"{}\"", mimic.joint))
            };
            let leader = order.iter().position(leads).ok_or_else(unknown)?;
            if chain.contains(&order[leader].joint) {
                return Err(self.at_joint(
                    follower,
                    &format!("<mimic>: these joints follow each other in a cycle: {}", self.joint_names(chain)),
                ));
            }
            chain.push(order[leader].joint);
            let (gear, shift) = result.map_or((1.0, 0.0), |known| (known.multiplier, known.offset));
            result = Some(Mimic {
                leader,
                multiplier: gear * mimic.multiplier.unwrap_or(1.0),
                offset: shift + gear * mimic.offset.unwrap_or(0.0),
            });
        }
        Ok(result)
    }
}
