//! Lets a derivative see a contact before it happens.
//!
//! Two shapes that would end a sub-step a gap φ⁺ apart get an impulse whose value is zero, and whose change is
//!
//! ```text
//! dλ = −(share/d) dφ⁺/s,    share = ℓ²/(ℓ² + φ⁺²)
//! ```
//!
//! along their normal, with their inverse mass d. A share of one is what a closed contact would give. The gap is that of the
//! velocities before the solve, so no islands are joined, and the shares of one mechanism add up to one at most, which is stable.

use super::screw::Screw;
use super::{Draft, View};
use crate::Vector;
use stiction_collision::{NarrowPhase, Point};
use stiction_tape::Triple;

/// Pairs count between these multiples of ℓ. A nearer one is left to its contacts, and a further one has a millionth of their effect.
const GAPS: [f64; 2] = [0.01, 1000.0];

/// Two colliders, their nearest point, and their share.
type Near = ([usize; 2], Point, f64);

fn near_pairs(View { model, state, interval, frames, .. }: View<'_>, length: f64) -> Vec<Near> {
    let shapes = model.scene.shapes();
    let mut narrow = NarrowPhase::default();
    let mut pairs = Vec::new();
    let poses = Vec::from_iter(
        model.colliders.iter().map(|own| frames.now[own.mount.mechanism].poses()[own.mount.link] * own.mount.offset),
    );
    let bounds = Vec::from_iter(shapes.iter().zip(&poses).map(|(shape, pose)| shape.extent(pose)));
    let takes_part = |&own: &usize| {
        let collider = &model.colliders[own];
        let mechanism = model.colliders[own].mount.mechanism;
        model.mechanisms[mechanism].is_enabled && (interval.has(mechanism) || !collider.moves)
    };
    let colliders = Vec::from_iter((0..shapes.len()).filter(takes_part));
    for (place, &first) in colliders.iter().enumerate() {
        for pair in colliders[place + 1..].iter().map(|&second| [first, second]) {
            if !model.colliders_meet(pair) || bounds[pair[0]].gap(&bounds[pair[1]]) > GAPS[1] * length {
                continue;
            }
            let Some(point) =
                narrow.nearest(pair.map(|own| &shapes[own]), pair.map(|own| &poses[own]), GAPS[1] * length)
            else {
                continue;
            };
            let [own, other]: [Vector; 2] = [0, 1].map(|side| {
                let mount = &model.colliders[pair[side]].mount;
                let arm =
                    poses[pair[side]].translation.vector - frames.now[mount.mechanism].origin() + point.arms[side];
                model.link_twist(&frames.now, &state.velocities, mount).at(&arm)
            });
            let ending = point.gap + interval.length * point.normal.dot(&(own - other));
            if ending > GAPS[0] * length {
                pairs.push((pair, point, 1.0 / (1.0 + (ending / length).powi(2))));
            }
        }
    }
    pairs
}

impl Draft {
    pub(super) fn smooth(&mut self, view: View<'_>) {
        let model = view.model;
        let pairs = near_pairs(view, self.options.smoothing);
        let mut totals = vec![0.0_f64; model.mechanisms.len()];
        for (pair, _, share) in &pairs {
            pair.iter()
                .map(|&own| &model.colliders[own])
                .filter(|own| own.yields)
                .for_each(|own| totals[own.mount.mechanism] += share);
        }
        for (pair, point, share) in pairs {
            let mut ending = Triple::default();
            let mut mobility = 0.0;
            let mut wrenches = Vec::new();
            for (side, sign) in [(0, 1.0), (1, -1.0)].into_iter().filter(|&(side, _)| model.colliders[pair[side]].moves)
            {
                let collider = &model.colliders[pair[side]];
                let mount = &model.colliders[pair[side]].mount;
                let own = &self.now[mount.mechanism];
                let first = model.mechanisms[mount.mechanism].dofs.start;
                let arm = own.local_frame(mount.link, &mount.offset).position.value + point.arms[side];
                let velocity = own.twist(mount.link, |dof| self.before.velocities[first + dof]).at(arm.into());
                ending = ending.add_scaled(
                    (own.origin() + own.arm(mount.link, arm)).add_scaled(velocity, view.interval.length),
                    sign,
                );
                if collider.yields {
                    let wrench = Screw::from(crate::Force::at(point.normal * sign, &arm));
                    mobility += self.mobility(mount.mechanism, own.terms(mount.link, wrench)).value;
                    wrenches.push((mount, wrench));
                }
            }
            let crowd = wrenches.iter().fold(1.0, |most, (mount, _)| totals[mount.mechanism].max(most));
            let gain = share / (crowd * mobility * view.interval.length);
            if gain.is_finite() {
                let impulse = (ending.dot(point.normal) * -gain).at(0.0);
                wrenches
                    .into_iter()
                    .for_each(|(mount, wrench)| self.add_impulse(mount.mechanism, mount.link, wrench.scaled(impulse)));
            }
        }
    }
}
