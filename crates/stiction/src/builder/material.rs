//! What surfaces are made of, and the model's table of that.

use super::limits::{near, not_negative, positive};
use crate::error::require;
use crate::model::contact_law::{Material, Surface};
use crate::{Error, Model};
use std::collections::HashMap;
use stiction_urdf::GeomRules;

pub(super) const DEFAULT_FRICTION: f64 = 0.8;

impl Material {
    /// A body's, a robot's or the ground's values, as far as they are not the defaults.
    pub(super) fn of(friction: f64, restitution: f64, rolling_friction: f64, torsional_friction: f64) -> Self {
        let unless = |value: f64, default: f64| (value != default).then_some(value);
        Self {
            friction: unless(friction, DEFAULT_FRICTION),
            restitution: unless(restitution, 0.0),
            rolling_friction: unless(rolling_friction, 0.0),
            torsional_friction: unless(torsional_friction, 0.0),
            ..Self::default()
        }
    }

    /// With `other`'s values where it has none.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            friction: self.friction.or(other.friction),
            restitution: self.restitution.or(other.restitution),
            rolling_friction: self.rolling_friction.or(other.rolling_friction),
            torsional_friction: self.torsional_friction.or(other.torsional_friction),
            stiffness: self.stiffness.or(other.stiffness),
            damping: self.damping.or(other.damping),
            rules: self.rules.or(other.rules),
        }
    }

    /// `owner` is what has it: a pair or a shape.
    pub(super) fn validate(self, owner: &str) -> Result<Self, Error> {
        let restitution = self.restitution.unwrap_or(0.0);
        not_negative("friction", self.friction.unwrap_or(0.0))?;
        require("restitution", restitution, (0.0..=1.0).contains(&restitution), "from 0 to 1")?;
        for (key, length) in
            [("rolling_friction", self.rolling_friction), ("torsional_friction", self.torsional_friction)]
        {
            not_negative(key, length.unwrap_or(0.0)).and(near(key, &length))?;
        }
        positive("stiffness", self.stiffness.unwrap_or(1.0))
            .and(not_negative("damping", self.damping.unwrap_or(0.0)))?;
        if self.damping.is_some() && self.stiffness.is_none() {
            Err(Error::new("`damping` needs a `stiffness`").about("damping"))
        } else if self.restitution.is_some() && self.stiffness.is_some() {
            Err(Error::new(format!(
                "a compliant {owner} bounces by its `stiffness` and `damping`, so it has no `restitution`"
            ))
            .about("restitution"))
        } else {
            Ok(self)
        }
    }
}

impl From<stiction_urdf::Surface> for Material {
    fn from(file: stiction_urdf::Surface) -> Self {
        let stiction_urdf::Surface { friction, restitution, rolling_friction, torsional_friction, rules, .. } = file;
        Self { friction, restitution, rolling_friction, torsional_friction, rules, ..Self::default() }
    }
}

/// The places of a model's surfaces, by their bits.
#[derive(Default)]
pub(super) struct Surfaces(HashMap<([u64; 6], Option<GeomRules>), u32>);

impl Surfaces {
    /// A material's place in the model's table, which has each one once.
    pub fn place(&mut self, model: &mut Model, material: Material) -> u32 {
        let give = material.stiffness.map_or(0.0, f64::recip);
        let surface = Surface {
            friction_root: material.friction.unwrap_or(DEFAULT_FRICTION).sqrt(),
            restitution: material.restitution.unwrap_or(0.0),
            lengths: [material.torsional_friction, material.rolling_friction].map(|length| length.unwrap_or(0.0)),
            give,
            lag: material.damping.unwrap_or(0.0) * give * give,
            rules: material.rules,
        };
        let Surface { friction_root, restitution, lengths: [spin, roll], lag, .. } = surface;
        *self
            .0
            .entry(([friction_root, restitution, spin, roll, give, lag].map(f64::to_bits), material.rules))
            .or_insert_with(|| {
                model.surfaces.push(surface);
                model.surfaces.len() as u32 - 1
            })
    }
}

/// Notes which laws any pair has, so that a step need not look for the others.
pub(super) fn mark_laws(model: &mut Model) {
    let is_set = |value: Option<f64>| value.is_some_and(|value| value > 0.0);
    let rules = || model.pair_laws.values().map(|law| &law.material);
    model.bounces =
        model.surfaces.iter().any(|surface| surface.restitution > 0.0) || rules().any(|rule| is_set(rule.restitution));
    model.has_geom_rules = model.surfaces.iter().any(|surface| surface.rules.is_some());
    model.has_couples = model.surfaces.iter().any(|surface| surface.dimensions() > 3)
        || rules().any(|rule| is_set(rule.rolling_friction) || is_set(rule.torsional_friction));
    // The scene knows by now what collides, and a step need not look that up.
    model.pair_laws.retain(|_, law| law.material != Material::default());
    let method = model.solver.method;
    if model.has_couples && !crate::Method::PRODUCTION.contains(&method) {
        model.warnings.push(format!(
            "the solver \"{}\" has no rolling or torsional friction, so it leaves them out, and reports each step that needs them as unconverged",
            method.name()
        ));
    }
}
