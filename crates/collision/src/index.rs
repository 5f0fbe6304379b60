//! Boxes that stand still, sorted for queries. A step's broad phase has a tree of its own, for boxes that move.

use crate::shape::probing::Ray;
use crate::{Bounds, Vector, to_parry};
use nalgebra::Vector3;
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

/// A tree pays from so many boxes, and so many searches.
const MANY: usize = 16;

/// Finds boxes by their places in the order given.
#[derive(Debug)]
pub struct Index {
    /// Those that every search tests one by one, with their places.
    listed: Vec<(usize, Bounds)>,
    tree: Option<Bvh>,
}

fn for_parry(bounds: &Bounds) -> Aabb {
    Aabb::new(to_parry(&bounds.lower), to_parry(&bounds.upper))
}

impl Index {
    /// For about so many `searches`.
    pub fn new(boxes: impl Iterator<Item = Bounds>, searches: usize) -> Self {
        let mut listed = Vec::from_iter(boxes.enumerate());
        let tree = (listed.len() >= MANY && searches >= MANY).then(|| {
            let bounded = listed.extract_if(.., |(_, bounds)| bounds.half().max().is_finite());
            Bvh::from_iter(BvhBuildStrategy::Binned, bounded.map(|(place, bounds)| (place, for_parry(&bounds))))
        });
        Self { listed, tree }
    }

    /// Calls `visit` with each box that overlaps `bounds`.
    #[inline]
    pub fn for_each_near(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        self.listed.iter().filter(|own| own.1.overlaps(bounds)).for_each(|own| visit(own.0));
        if let Some(tree) = &self.tree {
            tree.intersect_aabb(&for_parry(bounds)).for_each(|place| visit(place as usize));
        }
    }

    /// The first box in which `cast` has a hit, and its distance. `cast` is given a place and a range.
    #[inline]
    pub fn cast(
        &self,
        origin: &Vector3<f64>,
        direction: &Vector3<f64>,
        cast: impl Fn(usize, f64) -> Option<f64>,
    ) -> Option<(usize, f64)> {
        let ray = Ray { origin: *origin, direction: *direction };
        let mut best = None;
        let range = |best: Option<(usize, f64)>| best.map_or(f64::INFINITY, |best| best.1);
        for (place, bounds) in &self.listed {
            if ray.through_box(bounds).is_some_and(|[enter, leave]| leave >= 0.0 && enter < range(best)) {
                best = cast(*place, range(best)).map(|distance| (*place, distance)).or(best);
            }
        }
        let Some(tree) = &self.tree else { return best };
        let line = parry3d_f64::query::Ray::new(to_parry(origin), to_parry(direction));
        let hit = tree.cast_ray(&line, range(best).min(f64::MAX), |place, range| cast(place as usize, range));
        hit.map(|(place, distance)| (place as usize, distance)).or(best)
    }
}

impl Bounds {
    /// With `margin` more on every side.
    #[inline]
    pub fn grown(&self, margin: f64) -> Self {
        self.swept(&Vector::zeros(), margin)
    }
}
