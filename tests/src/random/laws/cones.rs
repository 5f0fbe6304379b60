//! No contact pulls, and no force leaves its friction cone.

use super::Step;
use crate::random::{Audit, Fault};
use stiction::BodyId;

pub fn check_cones(step: &Step<'_>, audit: &mut Audit) {
    let builder = &step.scene.builder;
    let model = step.simulation.model();
    let friction = |body: BodyId| {
        let bodies = builder.bodies.iter().map(|own| (&own.name, own.friction));
        let bodies = bodies.chain(builder.flexibles.iter().map(|own| (&own.name, own.friction)));
        let mut all = bodies.chain(builder.robots.iter().map(|own| (&own.name, own.friction)));
        let found = all.find(|(name, _)| *name == model.body_owner_name(body)).map(|(_, friction)| friction);
        found.or(builder.ground.map(|ground| ground.friction)).unwrap()
    };
    let outside = step.simulation.contacts().find(|contact| {
        let limit = (friction(contact.bodies[0]) * friction(contact.bodies[1])).sqrt();
        let normal = contact.force.dot(&contact.normal);
        let rounding = 1e-9 * contact.force.norm();
        !(normal >= -rounding && contact.force.cross(&contact.normal).norm() <= limit * normal + rounding)
    });
    if let Some(contact) = outside {
        audit.fault(Fault::Cone, format!("{contact:?}"));
    }
}
