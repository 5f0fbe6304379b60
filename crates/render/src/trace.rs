//! What eight rays meet.

use crate::hits::Hits;
use crate::lanes::Rays;
use crate::object::{Form, Instance};
use crate::tree::Tree;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

/// The instance of one that has met none.
pub(crate) const NOTHING: u32 = u32::MAX;

/// The instances of one picture: those in the tree, in its order, and then the planes.
pub(crate) struct Stage<'a> {
    pub instances: Vec<Instance<'a>>,
    tree: Tree,
    bounded: usize,
}

impl<'a> Stage<'a> {
    pub fn new(instances: impl Iterator<Item = Instance<'a>>) -> Self {
        let (planes, others): (Vec<_>, Vec<_>) = instances.partition(Instance::is_endless);
        let (tree, order) = Tree::new(others.iter().map(|own| own.bounds), false);
        let mut others = Vec::from_iter(others.into_iter().map(Some));
        let ordered = order.iter().filter_map(|&index| others[index as usize].take());
        Self { instances: ordered.chain(planes).collect(), tree, bounded: order.len() }
    }

    /// The nearest surfaces before `far`. With `ANY` it only finds which rays lie in a shadow, of which planes and clear things
    /// cast none.
    #[inline(always)]
    pub fn trace<S: Simd, const ANY: bool>(&self, rays: &Rays<S>, far: f32x8<S>, stack: &mut Vec<u32>) -> Hits<S> {
        let mut hits =
            Hits { distance: far, instances: u32x8::splat(rays.simd, NOTHING), faces: u32x8::splat(rays.simd, 0) };
        let walk = self.tree.start(rays, stack);
        let mut leaf = Some(if ANY { 0..0 } else { self.bounded..self.instances.len() });
        while let Some(range) = leaf {
            for index in range {
                let instance = &self.instances[index];
                if ANY && instance.opacity < 1.0 {
                    continue;
                }
                let own = rays.transformed(&instance.matrix, &instance.shift);
                match &instance.object.form {
                    Form::Primitive(primitive) => hits.offer::<ANY>(rays, primitive.enter(&own), index, 0),
                    Form::Mesh(faces) => faces.trace::<S, ANY>(&own, (index, instance.has_backs), &mut hits, stack),
                }
            }
            leaf = self.tree.next(&walk, rays, hits.distance, stack);
        }
        hits
    }
}
