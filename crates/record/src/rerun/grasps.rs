//! An event for a body that starts to slip between the fingers that squeeze it.

use super::events::{Events, Kind, Onset, rounded};
use super::loads::{Load, Loads, ordered, split};
use super::stage;
use std::collections::BTreeMap;
use stiction::nalgebra::Vector3;
use stiction::{BodyId, BodyKind, ContactMode, Simulation};

/// Fingers squeeze if their normal forces cancel to less than this share of their sum.
const SQUEEZE: f64 = 0.5;
/// A shorter slip, in seconds, is a body settling between closing fingers.
const LASTING: f64 = 0.03;

#[derive(Default)]
pub(super) struct Grasps {
    /// Each held body, a finger on it, and their load.
    touches: Vec<(BodyId, BodyId, Load)>,
    /// The bodies that slipped in the last step, each with the time at which it began and its steps since.
    slipping: BTreeMap<BodyId, (i64, u64)>,
    onsets: BTreeMap<BodyId, Onset>,
}

impl Grasps {
    pub fn add(&mut self, time: i64, simulation: &Simulation, loads: &Loads, events: &mut Events) {
        let model = simulation.model();
        let is_object = |body: BodyId| stage::is_object(model, body);
        let is_finger = |body: BodyId| matches!(model.body_kind(body), BodyKind::Link | BodyKind::Prescribed);
        self.touches.clear();
        for load in &loads.0 {
            let [first, second] = load.bodies;
            if is_object(first) && is_finger(second) {
                self.touches.push((first, second, *load));
            } else if is_object(second) && is_finger(first) {
                self.touches.push((second, first, Load { push: -load.push, ..*load }));
            }
        }
        self.touches.sort_by_key(|touch| touch.0);
        let earlier = std::mem::take(&mut self.slipping);
        for grasp in self.touches.chunk_by(|a, b| a.0 == b.0).filter(|grasp| grasp.len() > 1) {
            let body = grasp[0].0;
            let sum = |part: fn(&Load) -> f64| grasp.iter().map(|own| part(&own.2)).sum::<f64>();
            let normal = sum(|load| load.normal);
            let push = grasp.iter().map(|own| own.2.push).sum::<Vector3<f64>>();
            let slipping = || {
                let own = simulation
                    .contacts()
                    .filter(|contact| grasp.iter().any(|own| own.2.bodies == ordered(contact.bodies)));
                own.filter(|contact| contact.mode == ContactMode::Slip).map(|contact| split(&contact)[0]).sum::<f64>()
            };
            // It slips if the contacts that do bear most of the squeeze.
            if push.norm() > SQUEEZE * normal || sum(|load| load.at_limit) <= 0.5 * normal || slipping() <= 0.5 * normal
            {
                continue;
            }
            let (start, steps) = earlier.get(&body).map_or((time, 1), |&(start, steps)| (start, steps + 1));
            self.slipping.insert(body, (start, steps));
            if steps as f64 * model.step() >= LASTING && self.onsets.entry(body).or_default().is_new(time) {
                events.add(Kind::Slip, start, || {
                    let fingers: Vec<_> = grasp.iter().map(|own| format!("\"{}\"", model.body_name(own.1))).collect();
                    format!(
                        "\"{}\" starts to slip between {}: they press with {} N, so friction holds only {} N",
                        model.body_name(body),
                        fingers.join(" and "),
                        rounded(normal),
                        rounded(sum(|load| load.grip)),
                    )
                });
            }
        }
    }

    /// A new episode's troubles are new.
    pub fn forget(&mut self) {
        *self = Self::default();
    }
}
