//! What each ray of a packet has met.

use crate::lanes::Rays;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

/// The distance of a ray that is done.
pub(crate) const DONE: f32 = -1.0;

#[derive(Clone, Copy)]
pub(crate) struct Hits<S: Simd> {
    /// To the nearest surface so far.
    pub distance: f32x8<S>,
    /// Its instance, and its triangle.
    pub instances: u32x8<S>,
    pub faces: u32x8<S>,
}

impl<S: Simd> Hits<S> {
    /// If `ANY` surface will do, a ray that meets one is done.
    #[inline(always)]
    pub fn offer<const ANY: bool>(&mut self, rays: &Rays<S>, distance: f32x8<S>, instance: usize, face: usize) {
        let is_nearer = distance.simd_gt(rays.near) & distance.simd_lt(self.distance);
        self.distance = is_nearer.select(if ANY { f32x8::splat(rays.simd, DONE) } else { distance }, self.distance);
        if !ANY {
            self.instances = is_nearer.select(u32x8::splat(rays.simd, instance as u32), self.instances);
            self.faces = is_nearer.select(u32x8::splat(rays.simd, face as u32), self.faces);
        }
    }
}
