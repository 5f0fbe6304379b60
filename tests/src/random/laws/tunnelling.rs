//! Nothing goes through a wall, the floor or a convex body.

use super::Step;
use crate::random::{Audit, Fault};
use stiction::nalgebra::Vector3;

pub struct Tunnelling {
    /// The parts' origins before the step.
    origins: Vec<Vector3<f64>>,
    /// The parts that got out in a flagged step, and are out still.
    escaped: Vec<bool>,
    /// The same for pairs of parts that got into each other.
    merged: Vec<[usize; 2]>,
}

fn origins(step: &Step<'_>) -> Vec<Vector3<f64>> {
    step.parts.iter().map(|(body, _)| step.simulation.pose(*body).translation.vector).collect()
}

impl Tunnelling {
    pub fn new(start: &Step<'_>) -> Self {
        Self { origins: origins(start), escaped: vec![false; start.parts.len()], merged: Vec::new() }
    }

    pub fn check(&mut self, step: &Step<'_>, audit: &mut Audit) {
        self.check_walls(step, audit);
        self.check_pairs(step, audit);
    }

    fn check_walls(&mut self, step: &Step<'_>, audit: &mut Audit) {
        for (&(body, part), escaped) in step.parts.iter().zip(&mut self.escaped) {
            let pose = step.simulation.pose(body);
            let center = pose.translation.vector + pose.rotation * part.center;
            let is_out = match step.scene.pen {
                Some(half) => (center.abs() - half).max() > 0.0,
                None => step.scene.has_floor && step.simulation.model().body_moves(body) && center.z < 0.0,
            };
            *escaped = is_out && (*escaped || !step.report.resolved);
            if is_out && !*escaped {
                audit.fault(Fault::Tunnel, format!("the centre of {} is beyond a wall or the ground", part.name));
            }
        }
    }

    fn check_pairs(&mut self, step: &Step<'_>, audit: &mut Audit) {
        let before = std::mem::replace(&mut self.origins, origins(step));
        let merged_before = std::mem::take(&mut self.merged);
        for (index, (_, first)) in step.parts.iter().enumerate() {
            for (other, (_, second)) in step.parts[..index].iter().enumerate() {
                let start = before[index] - before[other];
                let path = self.origins[index] - self.origins[other] - start;
                let nearest = start + path * (-start.dot(&path) / path.norm_squared()).clamp(0.0, 1.0);
                let is_through = first.core.min(second.core) > 0.0 && nearest.norm() < 0.5 * (first.core + second.core);
                if is_through && (!step.report.resolved || merged_before.contains(&[index, other])) {
                    self.merged.push([index, other]);
                } else if is_through {
                    audit.fault(Fault::Tunnel, format!("{} went through {}", first.name, second.name));
                }
            }
        }
    }
}
