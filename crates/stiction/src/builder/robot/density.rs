//! Masses for links whose file gives only their shapes.

use super::link_shapes::ShapeCache;
use crate::Shape;
use crate::builder::Robot;
use std::sync::Arc;
use stiction_dynamics::Inertia;
use stiction_urdf::{Description, JointKind, Link};

/// The links that have shapes and no inertial, where that leaves something that moves without any mass.
#[doc(hidden)]
pub fn weightless_links(description: &Description, floating: bool) -> Vec<&Link> {
    // Links that are welded together go by the first of them.
    let mut firsts = vec![0];
    for joint in &description.joints {
        firsts.push(if joint.kind == JointKind::Fixed { firsts[joint.parent] } else { firsts.len() });
    }
    let mut has_mass = vec![false; firsts.len()];
    has_mass[0] = !floating;
    for (link, &first) in description.links.iter().zip(&firsts) {
        has_mass[first] |= link.inertial.mass > 0.0 || link.density.is_some();
    }
    let bare = description.links.iter().zip(firsts).filter(|(link, first)| is_bare(link) && !has_mass[*first]);
    bare.map(|(link, _)| link).collect()
}

fn is_bare(link: &Link) -> bool {
    !link.has_inertial && link.inertial.mass == 0.0 && !link.collisions.is_empty()
}

/// A robot's description, with the masses that densities give.
#[doc(hidden)]
pub fn weighed(robot: &Robot) -> Arc<Description> {
    let mut description = robot.description.clone();
    weigh(robot, &mut description, &mut ShapeCache::default(), &mut Vec::new());
    description
}

/// Gives each link that has only shapes their mass at the file's density, or else at the robot's.
pub(crate) fn weigh(
    robot: &Robot,
    description: &mut Arc<Description>,
    shapes: &mut ShapeCache,
    warnings: &mut Vec<String>,
) {
    let mut hollow = Vec::new();
    for index in 0..description.links.len() {
        let link = &description.links[index];
        let Some(density) = link.density.or(robot.density).filter(|_| is_bare(link)) else { continue };
        let mut sum = Inertia::ZERO;
        for part in &link.collisions {
            let mut shape = shapes.peek(&part.geometry, robot.convex_choice(&link.name));
            if matches!(&shape, Some(Shape::Mesh(mesh)) if mesh.repairs().is_sheet()) {
                hollow.push(format!("\"{}.{}\"", robot.name, link.name));
                shape = shapes.peek(&part.geometry, Some(true));
            }
            if let Some(unit) = shape.as_ref().and_then(Shape::mass_properties) {
                sum += Inertia::new(unit.volume, unit.center, unit.inertia).transformed(&part.pose) * density;
            }
        }
        let inertial = &mut Arc::make_mut(description).links[index].inertial;
        (inertial.mass, inertial.center, inertial.inertia) = (sum.mass(), sum.center(), sum.about_center());
    }
    hollow.dedup();
    if !hollow.is_empty() {
        warnings.push(format!(
            "an open mesh has no volume, so these links are weighed by their hulls: {}",
            hollow.join(", ")
        ));
    }
    let weightless = weightless_links(description, robot.floating);
    if robot.density.is_none() && !weightless.is_empty() {
        let names: Vec<_> = weightless.iter().map(|link| format!("\"{}.{}\"", robot.name, link.name)).collect();
        warnings.push(format!(
            "these links have shapes but no <inertial>, so they weigh nothing; the robot's `density` (kg/m³) gives them their mass: {}",
            names.join(", ")
        ));
    }
}

/// Raises each negative principal moment to the least that a real body could have beside the other two.
pub(crate) fn make_definite(
    description: &mut Arc<Description>,
    robot: &crate::builder::Robot,
    warnings: &mut Vec<String>,
) {
    for index in 0..description.links.len() {
        let mut principal = description.links[index].inertial.inertia.symmetric_eigen();
        let written = principal.eigenvalues;
        if written.min() < -1e-12 * written.amax() {
            let rest = written.map(|moment| moment.max(0.0));
            let least = |axis: usize| (rest[(axis + 1) % 3] - rest[(axis + 2) % 3]).abs();
            (0..3).filter(|&axis| written[axis] < 0.0).for_each(|axis| principal.eigenvalues[axis] = least(axis));
            let list = |moments: &crate::Vector| {
                moments.iter().map(|moment| format!("{moment:.4e}")).collect::<Vec<_>>().join(", ")
            };
            let link = &mut Arc::make_mut(description).links[index];
            warnings.push(format!(
                "link \"{}\": its inertia is indefinite, so its principal moments {} are run as {}",
                robot.full_name(&link.name),
                list(&written),
                list(&principal.eigenvalues)
            ));
            link.inertial.inertia = principal.recompose();
        }
    }
}
