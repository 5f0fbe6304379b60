//! Which of a robot's own shapes may meet. Most pairs are far from that for many steps.
//!
//! Each collider has an odometer: how far its surface has moved, less the group's common shift. A pair that was apart by
//! some clearance is not looked at until its two odometers have gone that far.

use super::BroadPhase;
use crate::divider::{Divider, envelopes};
use crate::scene::Group;
use crate::tolerances::MARGIN;
use crate::{Movement, Scene};

/// Joints also twist a link's path, by a small share of its swing.
const TWIST_ALLOWANCE: f64 = 1.1;

#[derive(Default)]
pub(crate) struct InnerPairs {
    /// For each of the group's colliders: its odometer at the start and at the end of the latest motion.
    starts: Vec<f64>,
    ends: Vec<f64>,
    /// For each collider and each later one: the sum of odometers up to which they are apart, which is infinite if they are no pair.
    deadlines: Vec<f64>,
    dividers: Vec<Divider>,
}

impl InnerPairs {
    /// Calls `emit` with the pairs that must be searched, in order. Unless the motion is `solved`, it starts a step.
    pub fn sift(
        &mut self,
        (scene, group): (&Scene, &Group),
        movements: &[Movement],
        broad: &BroadPhase,
        solved: bool,
        mut emit: impl FnMut(usize, usize),
    ) {
        let first = group.colliders.start;
        let own = &movements[group.colliders.clone()];
        if own.iter().any(|movement| movement.is_absent) || (solved && !own.iter().any(|movement| movement.changed)) {
            return;
        }
        if !solved {
            let continues = |collider: usize| movements[collider].continues || !scene.moves(collider);
            if self.ends.is_empty() || !group.colliders.clone().all(continues) {
                self.forget(group);
            }
            self.starts.clone_from(&self.ends);
        }
        let swings = &broad.swings[group.colliders.clone()];
        for ((end, start), (movement, swing)) in self.ends.iter_mut().zip(&self.starts).zip(own.iter().zip(swings)) {
            *end = start + (movement.shift - own[0].shift).norm() + TWIST_ALLOWANCE * swing + movement.doubt();
        }
        let count = own.len();
        let mut row = 0;
        for a in 0..count {
            let end = self.ends[a];
            let others = &self.ends[a + 1..];
            let deadlines = &mut self.deadlines[row..][..others.len()];
            let dividers = &mut self.dividers[row..];
            row += others.len();
            let due = |(other, deadline): (&f64, &f64)| end + other >= *deadline;
            if !others.iter().zip(&*deadlines).map(due).fold(false, |any, own| any | own) {
                continue;
            }
            for (place, (other, deadline)) in others.iter().zip(deadlines).enumerate() {
                if !due((other, deadline)) {
                    continue;
                }
                let b = a + 1 + place;
                let pair = [first + a, first + a + 1 + place];
                let clearance = if broad.collider_bounds[pair[0]].overlaps(&broad.collider_bounds[pair[1]]) {
                    let outer = envelopes(pair.map(|collider| &scene.shapes[collider]));
                    outer.and_then(|shapes| dividers[place].clearance(shapes, [&own[a], &own[b]]))
                } else {
                    Some(broad.start_bounds(pair[0]).gap(broad.start_bounds(pair[1])))
                };
                match clearance {
                    Some(gap) => *deadline = self.starts[a] + self.starts[b] + gap - 2.0 * MARGIN,
                    None => emit(pair[0], pair[1]),
                }
            }
        }
    }

    fn forget(&mut self, group: &Group) {
        self.ends.clear();
        self.ends.resize(group.colliders.len(), 0.0);
        self.deadlines.clear();
        let count = group.colliders.len();
        self.deadlines.resize(count * (count - 1) / 2, f64::INFINITY);
        self.dividers.resize(self.deadlines.len(), Divider::default());
        for pair in &group.inner_pairs {
            let [a, b] = pair.map(|collider| collider as usize - group.colliders.start);
            self.deadlines[a * (2 * count - a - 1) / 2 + b - a - 1] = 0.0;
        }
    }
}
