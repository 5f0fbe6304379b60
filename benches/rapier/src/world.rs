//! A scene as Rapier's bodies, colliders and joints.

use crate::description::{Job, Joint, Link, Mechanism, Placement, Settings, Shape};
use rapier3d_f64::math::{Matrix, Pose, Rotation, Vector};
use rapier3d_f64::prelude::*;
use std::f64::consts::{FRAC_PI_2, PI};

/// Rapier measures a joint's angle within half a turn of its frames.
const WIDEST_ANGLE: f64 = PI - 0.01;

/// Where a part of the position vector comes from.
enum Reading {
    Pose(RigidBodyHandle),
    Joint { bodies: [RigidBodyHandle; 2], frames: [Pose; 2], slides: bool, start: f64 },
}

pub struct World {
    pub physics: PhysicsWorld,
    readings: Vec<Reading>,
}

fn pose([x, y, z, i, j, k, w]: Placement) -> Pose {
    Pose::from_parts(Vector::new(x, y, z), Rotation::from_xyzw(i, j, k, w))
}

fn collider(shape: &Shape) -> Result<ColliderBuilder, String> {
    let mut placement = pose(shape.pose);
    let builder = match (shape.kind.as_str(), shape.half_sizes.as_slice()) {
        ("sphere", &[radius]) => ColliderBuilder::ball(radius),
        ("box", &[x, y, z]) => ColliderBuilder::cuboid(x, y, z),
        ("capsule", &[radius, half]) => ColliderBuilder::capsule_z(half, radius),
        ("cylinder", &[radius, half]) => {
            placement.rotation *= Rotation::from_rotation_x(FRAC_PI_2); // Rapier's lies along y.
            ColliderBuilder::cylinder(half, radius)
        }
        ("hull", _) => {
            let points: Vec<Vector> = shape.points.iter().map(|&point| point.into()).collect();
            ColliderBuilder::convex_hull(&points).ok_or("a hull is flat")?
        }
        (kind, _) => return Err(format!("no Rapier shape for \"{kind}\"")),
    };
    Ok(builder.position(placement))
}

/// The frames on the parent and on the child, which coincide at the start and have x along the axis.
fn frames(joint: &Joint) -> [Pose; 2] {
    let axis = Vector::from(joint.axis);
    let start = match joint.slides {
        true => Pose::from_parts(axis * joint.position, Rotation::IDENTITY),
        false => Pose::from_parts(Vector::ZERO, Rotation::from_axis_angle(axis, joint.position)),
    };
    let along = Pose::from_parts(Vector::ZERO, Rotation::from_rotation_arc(Vector::X, axis));
    [pose(joint.origin) * start * along, along]
}

/// A mimic joint gets its leader's drive, as impulse joints cannot be coupled.
fn driven(joint: &Joint, [first, second]: [Pose; 2]) -> GenericJoint {
    let (locked, axis) = match joint.slides {
        true => (JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX),
        false => (JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX),
    };
    GenericJointBuilder::new(locked)
        .local_frame1(first)
        .local_frame2(second)
        .limits(axis, joint.limits.map(|limit| (limit - joint.position).clamp(-WIDEST_ANGLE, WIDEST_ANGLE)))
        .motor_model(axis, MotorModel::ForceBased)
        .motor_position(axis, joint.target - joint.position, joint.stiffness, joint.damping + joint.passive_damping)
        .motor_max_force(axis, joint.effort)
        .build()
}

fn tune(parameters: &mut IntegrationParameters, settings: &Settings) {
    parameters.num_solver_iterations = settings.solver_iterations;
    parameters.num_internal_pgs_iterations = settings.pgs_iterations;
    parameters.length_unit = settings.length_unit;
    if let Some(distance) = settings.prediction_distance {
        parameters.normalized_prediction_distance = distance / settings.length_unit;
    }
    parameters.contact_softness = SpringCoefficients::new(settings.contact_frequency, settings.contact_damping);
    parameters.static_contact_softness = parameters.contact_softness;
    parameters.contact_recycling = settings.contact_recycling;
    parameters.friction_in_bias_pass = settings.friction_in_bias_pass;
    parameters.friction_model =
        if settings.coulomb_friction { FrictionModel::Coulomb } else { FrictionModel::Simplified };
    parameters.warmstart_joints = true;
    // Nothing here tunnels, and a small length unit must not cap any speed.
    parameters.max_ccd_substeps = 0;
    parameters.normalized_max_linear_velocity = f64::MAX;
}

impl World {
    pub fn new(Job { scene, settings }: &Job) -> Result<Self, String> {
        let mut world = Self { physics: PhysicsWorld::new(), readings: Vec::new() };
        world.physics.gravity = scene.gravity.into();
        world.physics.integration_parameters.dt = scene.step;
        tune(&mut world.physics.integration_parameters, settings);
        if let Some(friction) = scene.ground_friction {
            let plane = ColliderBuilder::new(SharedShape::halfspace(Vector::Z));
            world.physics.insert_collider(plane.friction(friction), None);
        }
        let mut robots = 0;
        for mechanism in &scene.mechanisms {
            let mut groups = InteractionGroups::all();
            if mechanism.links.len() > 1 {
                // A robot meets every other, but not itself.
                let own = Group::from_bits_retain(1u32.checked_shl(robots).ok_or("more than 32 robots")?);
                groups = InteractionGroups::new(own, !own, InteractionTestMode::And);
                robots += 1;
            }
            world.add(mechanism, groups, settings.multibody)?;
        }
        Ok(world)
    }

    fn add(&mut self, mechanism: &Mechanism, groups: InteractionGroups, multibody: bool) -> Result<(), String> {
        let mut handles: Vec<RigidBodyHandle> = Vec::new();
        for link in &mechanism.links {
            let Some(joint) = &link.joint else {
                let builder = if mechanism.floating { RigidBodyBuilder::dynamic() } else { RigidBodyBuilder::fixed() };
                let builder =
                    builder.pose(pose(mechanism.pose)).linvel(mechanism.velocity.into()).angvel(mechanism.spin.into());
                handles.push(self.add_link(builder, mechanism, link, groups)?);
                self.readings.extend(mechanism.floating.then_some(Reading::Pose(handles[0])));
                continue;
            };
            let parent = handles[joint.parent];
            let frames = frames(joint);
            let placement = *self.physics.bodies[parent].position() * frames[0] * frames[1].inverse();
            let child = self.add_link(RigidBodyBuilder::dynamic().pose(placement), mechanism, link, groups)?;
            if multibody {
                let joints = &mut self.physics.multibody_joints;
                let handle = joints.insert(parent, child, driven(joint, frames), true).ok_or("a loop of joints")?;
                // Rapier adds damping of its own to every hinge.
                joints.get_mut(handle).ok_or("a lost joint")?.0.damping_mut().fill(0.0);
            } else {
                self.physics.impulse_joints.insert(parent, child, driven(joint, frames), true);
            }
            let (slides, start) = (joint.slides, joint.position);
            self.readings.push(Reading::Joint { bodies: [parent, child], frames, slides, start });
            handles.push(child);
        }
        Ok(())
    }

    fn add_link(
        &mut self,
        builder: RigidBodyBuilder,
        mechanism: &Mechanism,
        link: &Link,
        groups: InteractionGroups,
    ) -> Result<RigidBodyHandle, String> {
        let inertia = Matrix::from_cols_array_2d(&link.inertia);
        let builder = builder
            .additional_mass_properties(MassProperties::with_inertia_matrix(link.center.into(), link.mass, inertia))
            .gravity_scale(if mechanism.weightless { 0.0 } else { 1.0 })
            .can_sleep(false);
        let handle = self.physics.insert_body(builder);
        for shape in &link.shapes {
            let collider = collider(shape)?.density(0.0).friction(mechanism.friction).collision_groups(groups);
            let collider = collider.friction_combine_rule(CoefficientCombineRule::GeometricMean);
            self.physics.insert_collider(collider, Some(handle));
        }
        Ok(handle)
    }

    /// Appends each floating root's pose and each joint's position.
    pub fn read(&self, positions: &mut Vec<f64>) {
        let pose = |body: RigidBodyHandle| *self.physics.bodies[body].position();
        for reading in &self.readings {
            match *reading {
                Reading::Pose(body) => {
                    positions.extend(pose(body).translation.to_array());
                    positions.extend(pose(body).rotation.to_array());
                }
                Reading::Joint { bodies, frames, slides, start } => {
                    let moved = (pose(bodies[0]) * frames[0]).inverse() * pose(bodies[1]) * frames[1];
                    let angle = 2.0 * (moved.rotation.x / moved.rotation.w).atan();
                    positions.push(start + if slides { moved.translation.x } else { angle });
                }
            }
        }
    }
}
