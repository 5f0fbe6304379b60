//! What can collide with what.

use crate::shape::mesh::FINE_MESH;
use crate::shape::thread::THREAD_FACETS;
use crate::sheet::Sheet;
use crate::{Polyhedron, Shape, Skin, TriangleMesh};
use rayon::prelude::*;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub colliders: Range<usize>,
    /// Pairs of its own colliders that collide, sorted.
    pub inner_pairs: Vec<[u32; 2]>,
    pub moves: bool,
    pub is_plane: bool,
}

/// What can move a collider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mobility {
    /// Nothing.
    Fixed,
    /// Only its own plan: no contact can.
    Prescribed,
    /// Forces.
    Free,
}

/// Shapes in groups: a robot, a body, the ground. Each shape is a *collider*, numbered in the order
/// of adding. Two colliders meet if either is free, they lie in two groups or are an inner pair, and
/// their classes are not kept apart.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) contact_cap: usize,
    /// g h², in metres: how hard a weight presses, in the terms of a step's motion.
    pub(crate) fall: f64,
    pub(crate) shapes: Vec<Shape>,
    /// Each shape as a mesh, made when it first meets one.
    meshes: Vec<OnceLock<Option<Arc<Polyhedron>>>>,
    /// And as it meets a skin.
    sheets: Vec<OnceLock<Option<Arc<Sheet>>>>,
    pub(crate) skins: Vec<Skin>,
    mobilities: Vec<Mobility>,
    pub(crate) has_terrain: bool,
    pub(crate) can_roll: Vec<bool>,
    /// For each collider, the room (m) that its box has even at rest: about a step of free fall.
    pub(crate) spares: Vec<f64>,
    pub(crate) groups: Vec<Group>,
    classes: Vec<u32>,
    /// Sorted, each with its smaller class first.
    apart: Vec<[u32; 2]>,
    /// The colliders of parts that are welded together, and so never meet.
    joined: Vec<[Range<usize>; 2]>,
}

impl Scene {
    /// An empty scene, in which one search of a concave pair keeps at most `contact_cap` contacts. `fall` is gravity
    /// times the square of a step.
    pub fn new(contact_cap: usize, fall: f64) -> Self {
        Self {
            contact_cap,
            fall,
            shapes: Vec::new(),
            meshes: Vec::new(),
            sheets: Vec::new(),
            skins: Vec::new(),
            mobilities: Vec::new(),
            has_terrain: false,
            can_roll: Vec::new(),
            spares: Vec::new(),
            groups: Vec::new(),
            classes: Vec::new(),
            apart: Vec::new(),
            joined: Vec::new(),
        }
    }

    /// Adds shapes, and returns their colliders.
    ///
    /// # Panics
    /// If a plane moves or shares its group, or a mesh has not been [centred](Shape::centred).
    pub fn add_group(&mut self, shapes: impl IntoIterator<Item = (Shape, Mobility)>) -> Range<usize> {
        let start = self.shapes.len();
        for (shape, mobility) in shapes {
            assert!(shape.hidden_centre() == crate::Vector::zeros(), "a mesh is centred first");
            self.has_terrain |= matches!(shape, Shape::Heightfield(_));
            self.spares.push((0.02 * shape.radius()).min(3e-4));
            self.shapes.push(shape);
            self.meshes.push(OnceLock::new());
            self.sheets.push(OnceLock::new());
            self.mobilities.push(mobility);
            self.can_roll.push(mobility != Mobility::Fixed);
            self.classes.push(0);
        }
        let colliders = start..self.shapes.len();
        let is_plane = self.shapes[start..].iter().any(|shape| matches!(shape, Shape::Plane));
        let moves = colliders.clone().any(|collider| self.moves(collider));
        assert!(!is_plane || (colliders.len() == 1 && !moves), "a plane is fixed, and a group of its own");
        if !colliders.is_empty() {
            self.groups.push(Group { colliders: colliders.clone(), inner_pairs: Vec::new(), moves, is_plane });
        }
        colliders
    }

    /// Adds a flexible body's surface, which meets every collider and every other skin that its class is not kept from.
    pub fn add_skin(&mut self, skin: Skin) {
        self.skins.push(skin);
    }

    /// The skins, in the order of adding.
    pub fn skins(&self) -> &[Skin] {
        &self.skins
    }

    pub(crate) fn sheet(&self, collider: usize) -> Option<&Sheet> {
        self.sheets[collider].get_or_init(|| Sheet::of_shape(&self.shapes[collider]).map(Arc::new)).as_deref()
    }

    pub(crate) fn class(&self, collider: usize) -> u32 {
        self.classes[collider]
    }

    /// Whether two classes pass through each other.
    #[inline(always)]
    pub fn keeps_apart(&self, [first, second]: [u32; 2]) -> bool {
        self.apart.binary_search(&[first.min(second), first.max(second)]).is_ok()
    }

    /// Makes two colliders of one group meet.
    ///
    /// # Panics
    /// If they are not of one group, in ascending order.
    pub fn add_inner_pair(&mut self, [first, second]: [usize; 2]) {
        let index = self.groups.partition_point(|group| group.colliders.end <= first);
        let group = &mut self.groups[index];
        let pair = [first as u32, second as u32];
        assert!(first < second && group.colliders.contains(&second), "not a pair of one group");
        if let Err(place) = group.inner_pairs.binary_search(&pair) {
            group.inner_pairs.insert(place, pair);
        }
    }

    /// Gives each collider and then each skin a class, and names the pairs of classes that pass through each other.
    pub fn keep_apart(&mut self, classes: impl IntoIterator<Item = u32>, pairs: impl IntoIterator<Item = [u32; 2]>) {
        self.classes
            .iter_mut()
            .chain(self.skins.iter_mut().map(|skin| &mut skin.class))
            .zip(classes)
            .for_each(|(own, class)| *own = class);
        self.apart = pairs.into_iter().map(|[first, second]| [first.min(second), first.max(second)]).collect();
        self.apart.sort_unstable();
    }

    #[inline(always)]
    pub(crate) fn moves(&self, collider: usize) -> bool {
        self.mobilities[collider] != Mobility::Fixed
    }

    /// Whether two colliders of different groups collide.
    #[inline(always)]
    pub fn can_meet(&self, first: usize, second: usize) -> bool {
        (self.mobilities[first] == Mobility::Free || self.mobilities[second] == Mobility::Free)
            && (self.apart.is_empty() || !self.keeps_apart([self.classes[first], self.classes[second]]))
            && (self.joined.is_empty() || !self.are_joined(first, second))
    }

    /// Keeps the colliders of two parts from meeting.
    pub fn join(&mut self, parts: [Range<usize>; 2]) {
        self.joined.push(parts);
    }

    /// Whether that was done for these.
    pub fn are_joined(&self, first: usize, second: usize) -> bool {
        let holds = |[own, other]: &[Range<usize>; 2], a, b| own.contains(a) && other.contains(b);
        self.joined.iter().any(|parts| holds(parts, &first, &second) || holds(parts, &second, &first))
    }

    /// Whether two colliders of one group, in ascending order, meet.
    #[inline]
    pub fn is_inner_pair(&self, pair: [usize; 2]) -> bool {
        let group = &self.groups[self.groups.partition_point(|group| group.colliders.end <= pair[0])];
        group.inner_pairs.binary_search(&pair.map(|collider| collider as u32)).is_ok()
    }

    /// A mesh meets another, and any shape with sharp corners, feature by feature.
    #[inline]
    pub(crate) fn as_meshes(&self, colliders: [usize; 2]) -> Option<[&Polyhedron; 2]> {
        let mesh = |collider: usize| match &self.shapes[collider] {
            Shape::Mesh(mesh) => Some(mesh.polyhedron()),
            Shape::Hull(hull) => hull.as_mesh(),
            shape @ (Shape::Box { .. } | Shape::Thread(_)) => {
                let convert =
                    || shape.surface(THREAD_FACETS).and_then(|surface| Polyhedron::of_surface(&surface)).map(Arc::new);
                self.meshes[collider].get_or_init(convert).as_deref()
            }
            _ => None,
        };
        let shapes = colliders.map(|collider| &self.shapes[collider]);
        (matches!(shapes, [Shape::Mesh(_), _] | [_, Shape::Mesh(_)])
            && !matches!(shapes, [Shape::Plane, _] | [_, Shape::Plane]))
        .then(|| Some([mesh(colliders[0])?, mesh(colliders[1])?]))?
    }

    /// Makes what meshes and hulls need to meet each other, so that no step has to.
    pub fn prepare(&self) {
        let is_mesh = |collider: usize| matches!(self.shapes[collider], Shape::Mesh(_));
        let with_meshes = self.groups.iter().filter(|group| group.colliders.clone().any(is_mesh));
        let count = with_meshes.clone().count();
        let any_moves = with_meshes.clone().any(|group| group.moves);
        let convert = |collider: usize| {
            if let Shape::Hull(hull) = &self.shapes[collider] {
                hull.as_mesh();
            }
        };
        let has_others = self.groups.iter().filter(|group| !group.is_plane).count() + self.skins.len() > 1;
        let needs_trees = |group: &&Group| has_others || !group.inner_pairs.is_empty();
        self.prepare_meshes(self.groups.iter().filter(needs_trees).flat_map(|group| group.colliders.clone()));
        side_by_side(&self.distinct_meshes((0..self.shapes.len()).filter(|_| self.has_pairs())), |shape| {
            _ = shape.envelope()
        });
        for group in &self.groups {
            if count > usize::from(group.colliders.clone().any(is_mesh)) && (group.moves || any_moves) {
                group.colliders.clone().for_each(convert);
            }
            let inner = group.inner_pairs.iter().map(|pair| pair.map(|collider| collider as usize));
            inner.filter(|pair| pair.iter().copied().any(is_mesh)).flatten().for_each(convert);
        }
        let parts = || self.groups.iter().filter_map(|group| Some((group.moves, self.fine_part(group)?)));
        if parts().count() > 1 && parts().any(|(moves, _)| moves) {
            parts().for_each(|(_, mesh)| mesh.polyhedron().prepare_to_glide());
        }
    }

    /// Builds the trees of those of these colliders that are meshes.
    pub fn prepare_meshes(&self, colliders: impl Iterator<Item = usize>) {
        side_by_side(&self.distinct_meshes(colliders), |shape| _ = shape.thickness());
    }

    fn distinct_meshes(&self, colliders: impl Iterator<Item = usize>) -> Vec<&Shape> {
        let mut known = HashSet::new();
        let shapes = colliders.map(|collider| &self.shapes[collider]);
        shapes.filter(|shape| matches!(shape, Shape::Mesh(mesh) if known.insert(Arc::as_ptr(mesh)))).collect()
    }

    /// The mesh of a group that is one finely faceted part, as a nut or a bolt is.
    fn fine_part(&self, group: &Group) -> Option<&TriangleMesh> {
        match &self.shapes[group.colliders.clone()] {
            [Shape::Mesh(mesh)] if mesh.surface().triangles.len() > FINE_MESH => Some(mesh),
            _ => None,
        }
    }

    /// Whether two groups are such parts, which are ready to glide on each other.
    pub(crate) fn are_fine_parts(&self, groups: [u32; 2]) -> bool {
        groups.into_iter().all(|group| self.fine_part(&self.groups[group as usize]).is_some())
    }

    /// Notes that a collider is on a limb: a joint with a range turns it, so it cannot roll far.
    pub fn mark_limb(&mut self, collider: usize) {
        self.can_roll[collider] = false;
    }

    /// Whether there are two colliders that might meet.
    #[inline]
    pub fn has_pairs(&self) -> bool {
        self.groups.len() > 1 || !self.skins.is_empty() || self.groups.iter().any(|group| !group.inner_pairs.is_empty())
    }

    /// The shape of each collider.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }
}

/// Does `work` on each item, on threads that end with it: a pool would not outlive a fork of the process.
pub fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(items.len());
    match (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build()) {
        Some(Ok(pool)) => pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()),
        _ => items.iter().map(work).collect(),
    }
}
