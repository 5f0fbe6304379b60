//! Which of a robot's own shapes may meet. Most pairs are far from that for many steps.
//!
//! Each collider has an odometer: how far its surface has moved, less the group's common shift. A pair that was apart by
//! some clearance is not looked at until its two odometers have gone that far.

use crate::broad::BroadPhase;
use crate::divider::{Divider, envelopes};
use crate::scene::Group;
use crate::{MARGIN, Movement, Scene};

/// Joints also twist a link's path, by a small share of its swing.
const TWIST_ALLOWANCE: f64 = 1.1;

#[derive(Default)]
pub(crate) struct InnerPairs {
    /// For each of the group's colliders: its odometer at the start and at the end of the latest motion.
    starts: Vec<f64>,
    ends: Vec<f64>,
    /// For each pair: the sum of odometers up to which it is apart.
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
        let (first, own) = (group.colliders.start, &movements[group.colliders.clone()]);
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
        for (index, (pair, deadline)) in group.inner_pairs.iter().zip(&mut self.deadlines).enumerate() {
            let [a, b] = pair.map(|collider| collider as usize);
            if self.ends[a - first] + self.ends[b - first] < *deadline {
                continue;
            }
            let clearance = if broad.collider_bounds[a].overlaps(&broad.collider_bounds[b]) {
                let outer = envelopes([&scene.shapes[a], &scene.shapes[b]]);
                outer.and_then(|shapes| self.dividers[index].clearance(shapes, [&movements[a], &movements[b]]))
            } else {
                Some(broad.start_bounds(a).gap(broad.start_bounds(b)))
            };
            match clearance {
                Some(gap) => *deadline = self.starts[a - first] + self.starts[b - first] + gap - 2.0 * MARGIN,
                None => emit(a, b),
            }
        }
    }

    fn forget(&mut self, group: &Group) {
        self.ends.clear();
        self.ends.resize(group.colliders.len(), 0.0);
        self.deadlines.clear();
        self.deadlines.resize(group.inner_pairs.len(), 0.0);
        self.dividers.resize(group.inner_pairs.len(), Divider::default());
    }
}
