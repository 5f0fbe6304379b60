//! The shapes that meshes have been made into lately, so that building a model again is quick.

use crate::Shape;
use std::sync::{Arc, Mutex};
use stiction_urdf::Mesh;

/// The most triangles, and the most meshes, that are kept for the whole process.
const MAX_TRIANGLES: usize = 500_000;
const MAX_MESHES: usize = 1000;

/// A mesh's shape if it has one, and what the user should know about it.
pub type Prepared = (Option<Shape>, Vec<String>);

/// The latest used comes last.
static KEPT: Mutex<Vec<(Arc<Mesh>, String, Prepared)>> = Mutex::new(Vec::new());

/// What `make` gives, or gave for an equal mesh and the same `way` of making it.
pub fn prepared(mesh: &Arc<Mesh>, way: &str, make: impl FnOnce() -> Prepared) -> Prepared {
    let is_it = |(known, how, _): &(Arc<Mesh>, String, Prepared)| {
        how == way && known.triangles == mesh.triangles && known.vertices == mesh.vertices
    };
    // It waits a moment at most: a forked process may have inherited the lock held.
    let lock = || (0..1000).find_map(|_| KEPT.try_lock().inspect_err(|_| std::thread::yield_now()).ok());
    let known = lock().and_then(|mut kept| kept.iter().position(is_it).map(|place| kept.remove(place).2));
    let prepared = known.unwrap_or_else(make);
    if let Some(mut kept) = lock().filter(|_| mesh.triangles.len() <= MAX_TRIANGLES) {
        kept.push((mesh.clone(), way.into(), prepared.clone()));
        let mut triangles: usize = kept.iter().map(|entry| entry.0.triangles.len()).sum();
        while triangles > MAX_TRIANGLES || kept.len() > MAX_MESHES {
            triangles -= kept.remove(0).0.triangles.len();
        }
    }
    prepared
}
