//! The broad phase: which colliders' swept boxes overlap.
//!
//! A bounding-volume hierarchy pairs up groups, and the colliders of two groups are then sifted
//! against the other's box. The hierarchy holds boxes that are larger than needed, so its pairs
//! serve until a group leaves its box. They are filtered exactly, so no result depends on them.

pub(crate) mod inner;

use crate::bounds::Bounds;
use crate::contact::PairId;
use crate::scene::Group;
use crate::tolerances::MARGIN;
use crate::{Movement, Scene, Shape, Vector, to_parry};
use inner::InnerPairs;
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhWorkspace};
use rayon::prelude::*;
use std::ops::Range;

/// A loose box has room for this many more steps of the present motion, and this share of its size.
const STEPS_AHEAD: f64 = 4.0;
const LOOSENESS: f64 = 0.15;
/// A guessed motion's box has this share of the motion to spare, so that the solved one mostly stays inside it.
const SPARE_SHARE: f64 = 0.1;
/// With no more groups than this, every pair is a candidate.
const FEW_GROUPS: usize = 12;
/// The fewest worth handing to another thread.
const COLLIDERS_PER_TASK: usize = 100;

/// A collider, and its swing, its start and its swept box.
type Entries<'a> = (usize, ((&'a mut f64, &'a mut (Bounds, bool)), &'a mut Bounds));

#[derive(Default)]
pub(crate) struct BroadPhase {
    /// For each collider, how far its turning and the bend of its path can move its surface.
    pub swings: Vec<f64>,
    /// And the box that holds all its motions of this step.
    pub collider_bounds: Vec<Bounds>,
    group_bounds: Vec<Bounds>,
    loose_bounds: Vec<Bounds>,
    tree: Bvh,
    workspace: BvhWorkspace,
    candidates: Vec<[u32; 2]>,
    /// For each collider, its box at the start of the step, and whether its swept one has just grown.
    starts: Vec<(Bounds, bool)>,
    /// For each group, whether the latest movements left the boxes that it had in this step.
    grown: Vec<bool>,
}

impl BroadPhase {
    /// Takes in new movements. If they are `solved`, they start where the last ones did.
    pub fn update(&mut self, scene: &Scene, movements: &[Movement], solved: bool, parallel: bool) {
        self.update_bounds(scene, movements, solved, parallel);
        if self.grown.contains(&true) || !solved {
            self.update_candidates(scene, movements);
        }
    }

    /// A bound on how far a pair's surfaces move against each other.
    #[inline(always)]
    pub fn travel(&self, movements: &[Movement], pair: &PairId) -> f64 {
        let (own, other) = (pair[2] as usize, pair[3] as usize);
        (movements[own].shift - movements[other].shift).norm() + (self.swings[own] + self.swings[other])
    }

    /// A collider's box at the start of the step.
    #[inline(always)]
    pub fn start_bounds(&self, collider: usize) -> &Bounds {
        &self.starts[collider].0
    }

    /// Lists, in order, the overlapping pairs whose first group is one of `groups`, apart from those
    /// that cannot be new in this step. `inner` is for those of them that have inner pairs, and `near` is working memory.
    pub fn find_pairs(
        &self,
        scene: &Scene,
        movements: &[Movement],
        (groups, solved): (&Range<u32>, bool),
        (inner, near): (&mut Vec<InnerPairs>, &mut Vec<u32>),
        pairs: &mut Vec<PairId>,
    ) {
        pairs.clear();
        let Self { collider_bounds, group_bounds, candidates, .. } = self;
        let from = |group: u32| candidates.partition_point(|pair| pair[0] < group);
        let may_be_new = |&&[first, second]: &&[u32; 2]| {
            self.grown[first as usize] || self.grown[second as usize] || first == second
        };
        let mut robots = 0;
        for &[first, second] in candidates[from(groups.start)..from(groups.end)].iter().filter(may_be_new) {
            let (own, other) = (&scene.groups[first as usize], &scene.groups[second as usize]);
            let mut emit = |a: usize, b: usize| {
                let is_near = || {
                    !scene.has_terrain
                        || (self.is_over(scene, movements, [a, b]) && self.is_over(scene, movements, [b, a]))
                };
                if scene.can_meet(a, b) && !movements[a].is_absent && !movements[b].is_absent && is_near() {
                    pairs.push([first, second, a as u32, b as u32]);
                }
            };
            if first == second {
                robots += 1;
                inner.resize_with(inner.len().max(robots), InnerPairs::default);
                inner[robots - 1].sift((scene, own), movements, self, solved, emit);
            } else if own.is_plane || other.is_plane {
                let (plane, rest) =
                    if own.is_plane { (own.colliders.start, other) } else { (other.colliders.start, own) };
                let is_low = |&collider: &usize| {
                    (!solved || self.starts[collider].1)
                        && collider_bounds[collider].reaches_below(&movements[plane].start)
                };
                let low = rest.colliders.clone().filter(is_low);
                low.for_each(|collider| emit(collider.min(plane), collider.max(plane)));
            } else if group_bounds[first as usize].overlaps(&group_bounds[second as usize]) {
                if own.colliders.len() == 1 && other.colliders.len() == 1 {
                    emit(own.colliders.start, other.colliders.start);
                    continue;
                }
                near.clear();
                near.extend(
                    other
                        .colliders
                        .clone()
                        .filter(|&b| collider_bounds[b].overlaps(&group_bounds[first as usize]))
                        .map(|b| b as u32),
                );
                let reach = near.iter().fold(Bounds::EMPTY, |bounds, &b| bounds.union(&collider_bounds[b as usize]));
                for a in own.colliders.clone().filter(|&a| collider_bounds[a].overlaps(&reach)) {
                    let touching = near.iter().filter(|&&b| collider_bounds[a].overlaps(&collider_bounds[b as usize]));
                    touching.for_each(|&b| emit(a, b as usize));
                }
            }
        }
    }

    /// False if the second collider is a fixed height field, and the first is clear of it.
    #[inline]
    fn is_over(&self, scene: &Scene, movements: &[Movement], [own, other]: [usize; 2]) -> bool {
        let Shape::Heightfield(field) = &scene.shapes[other] else { return true };
        scene.moves(other) || field.may_reach(&self.collider_bounds[own].transformed(&movements[other].start.inverse()))
    }

    fn update_bounds(&mut self, scene: &Scene, movements: &[Movement], solved: bool, parallel: bool) {
        let fresh = self.swings.is_empty();
        self.swings.resize(movements.len(), 0.0);
        self.starts.resize(movements.len(), (Bounds::EMPTY, false));
        self.collider_bounds.resize(movements.len(), Bounds::EMPTY);
        let update = |(collider, ((swing, (start, grown)), bounds)): Entries<'_>| {
            let shape = &scene.shapes[collider];
            let movement = &movements[collider];
            *grown = false;
            if !fresh && !movement.changed {
                return;
            } else if !solved {
                *start = shape.solid_bounds(&movement.start);
            }
            *swing = shape.swing(&movement.start, &movement.turn) + 2.0 * movement.bend().abs().sum();
            let needed = start.swept(&movement.shift, *swing + MARGIN + movement.doubt());
            if !solved || !bounds.contains(&needed) {
                let spare = if scene.moves(collider) {
                    scene.spares[collider] + SPARE_SHARE * (*swing + movement.shift.abs().sum())
                } else {
                    0.0
                };
                (*bounds, *grown) =
                    (Bounds { lower: needed.lower.add_scalar(-spare), upper: needed.upper.add_scalar(spare) }, true);
            }
        };
        if parallel {
            self.swings
                .par_iter_mut()
                .zip(&mut self.starts)
                .zip(&mut self.collider_bounds)
                .enumerate()
                .with_min_len(COLLIDERS_PER_TASK)
                .for_each(update);
        } else {
            self.swings.iter_mut().zip(&mut self.starts).zip(&mut self.collider_bounds).enumerate().for_each(update);
        }

        self.group_bounds.resize(scene.groups.len(), Bounds::EMPTY);
        self.grown.resize(scene.groups.len(), false);
        for ((group, all), grown) in scene.groups.iter().zip(&mut self.group_bounds).zip(&mut self.grown) {
            *grown = self.starts[group.colliders.clone()].iter().any(|start| start.1);
            if let (true, [first, rest @ ..]) = (*grown, &self.collider_bounds[group.colliders.clone()]) {
                *all = rest.iter().fold(*first, |all, bounds| all.union(bounds));
            }
        }
    }

    fn update_candidates(&mut self, scene: &Scene, movements: &[Movement]) {
        let groups = &scene.groups;
        let fresh = self.loose_bounds.is_empty();
        self.loose_bounds.resize(groups.len(), Bounds::EMPTY);
        let contained = || {
            self.loose_bounds
                .iter()
                .zip(&self.group_bounds)
                .zip(groups)
                .all(|((loose, tight), group)| group.is_plane || loose.contains(tight))
        };
        if !fresh && (groups.len() <= FEW_GROUPS || contained()) {
            return;
        }
        self.candidates.clear();
        let indices = || (0..groups.len() as u32).zip(groups);
        let can_meet = |first: &Group, second: &Group| first.moves || second.moves;
        if groups.len() <= FEW_GROUPS {
            let pairs =
                indices().flat_map(|first| indices().skip(first.0 as usize + 1).map(move |second| (first, second)));
            self.candidates.extend(
                pairs.filter(|(first, second)| can_meet(first.1, second.1)).map(|(first, second)| [first.0, second.0]),
            );
        } else {
            for (index, group) in indices().filter(|(_, group)| !group.is_plane) {
                let tight = &self.group_bounds[index as usize];
                let loose = &mut self.loose_bounds[index as usize];
                let room = if group.moves { LOOSENESS * tight.half().min() } else { 0.0 };
                let ahead: Vector = movements[group.colliders.start].shift * STEPS_AHEAD;
                *loose = tight.swept(&ahead, room);
                let bounds = Aabb::new(to_parry(&loose.lower), to_parry(&loose.upper));
                self.tree.insert_or_update_partially(bounds, index, 0.0);
            }
            self.tree.refit(&mut self.workspace);
            self.tree.optimize_incremental(&mut self.workspace);
            self.tree.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut |first, second| {
                if can_meet(&groups[first as usize], &groups[second as usize]) {
                    self.candidates.push([first.min(second), first.max(second)]);
                }
            });
            for (plane, _) in indices().filter(|(_, group)| group.is_plane) {
                self.candidates.extend(
                    indices().filter(|(_, group)| group.moves).map(|(index, _)| [index.min(plane), index.max(plane)]),
                );
            }
        }
        self.candidates
            .extend(indices().filter(|(_, group)| !group.inner_pairs.is_empty()).map(|(index, _)| [index; 2]));
        self.candidates.sort_unstable_by_key(|&[first, second]| u64::from(first) << 32 | u64::from(second));
    }
}
