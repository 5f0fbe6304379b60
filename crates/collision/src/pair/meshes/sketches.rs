//! Choosing among the sketched candidates of two meshes that slide. Only those chosen are measured exactly.

use super::MeshPools;
use crate::contact::PairId;
use crate::pair::Search;
use crate::reduce::Reducer;
use crate::shape::mesh::{Facing, Sketch, Sweep};
use crate::{Contact, Movement, Polyhedron, Vector};
use nalgebra::{Rotation3, Vector3};
use std::ops::Range;

/// The sketches of one search, and what it takes to measure them later.
pub(super) struct Sketched {
    pub id: PairId,
    pub range: Range<usize>,
    pub movements: [Movement; 2],
    /// Their number in a journal.
    pub search: usize,
    pub depth_limit: f64,
    /// The overlap at the start.
    pub overlap: f64,
}

impl Search<'_> {
    /// The gap that a sketch's contact would have after this motion, which need not be the searched one.
    fn predictor(&self, sketched: &Sketched) -> impl Fn(&Sketch) -> f32 {
        let [first, second] = &sketched.movements;
        // A contact from the end is turned back by what the two have in common, and a sketch is not.
        let forth = Rotation3::new(if first.turn.norm_squared() < second.turn.norm_squared() {
            first.turn
        } else {
            second.turn
        });
        let turns = [0, 1].map(|side| forth * (self.movements[side].turn - sketched.movements[side].turn));
        let apart = first.at(1.0).translation.vector - second.at(1.0).translation.vector;
        let shift = forth * (self.relative_shift() - (first.shift - second.shift)) - turns[1].cross(&apart);
        let shift = shift.cast::<f32>();
        let turn = (turns[0] - turns[1]).cast::<f32>();
        move |sketch| sketch.gap + Vector3::from(sketch.normal).dot(&(shift + turn.cross(&Vector3::from(sketch.arm))))
    }

    pub(super) fn sketched_depth(&self, pools: &MeshPools, index: usize) -> f64 {
        let sketched = &pools.sketched[index];
        let gaps = pools.sketches[sketched.range.clone()].iter().map(self.predictor(sketched));
        -f64::from(gaps.fold(0.0, |least, gap| if gap < least { gap } else { least }))
    }

    /// Calls `visit` with the contacts of the sketches that matter most, of those that end below `limit`.
    pub(super) fn measure_sketches(
        &self,
        meshes: [&Polyhedron; 2],
        pools: &MeshPools,
        index: usize,
        limit: f64,
        reducer: &mut Reducer,
        mut visit: impl FnMut(Contact),
    ) {
        let sketched = &pools.sketched[index];
        let sketches = &pools.sketches[sketched.range.clone()];
        let predict = self.predictor(sketched);
        let bonus = self.bonus();
        reducer.clear();
        for (index, sketch) in sketches.iter().enumerate() {
            let gap = f64::from(predict(sketch));
            if gap < limit && gap + f64::from(-sketch.gap).max(0.0).min(sketched.overlap) < limit {
                let widen = |[x, y, z]: [f32; 3]| Vector::new(x.into(), y.into(), z.into());
                reducer.offer(index, &widen(sketch.arm), &widen(sketch.normal), gap - bonus(sketch.features.key()));
            }
        }
        if reducer.offered().is_empty() {
            return;
        }
        let [first, second] = &sketched.movements;
        let pen = self.pen.map(|pen| pen.for_search(sketched.search));
        let search = Search { movements: [first, second], pen, ..*self };
        let turn = (first.turn - second.turn).norm();
        let poses = search.movements.map(|movement| [movement.start, movement.at(1.0)]);
        let sweep = Sweep::new(meshes, poses, sketched.depth_limit, turn);
        for &index in reducer.choose(self.reduction()) {
            sweep.test(sketches[index as usize].features, &mut |facing| {
                if let Facing::Ending(point) = facing {
                    visit(Contact {
                        measured_at_end: true,
                        ..search.contact(sketched.id, &point, 1.0, sketched.overlap)
                    });
                }
            });
        }
    }
}
