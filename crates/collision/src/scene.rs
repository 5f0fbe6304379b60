//! What can collide with what.

use crate::{Shape, TriangleMesh};
use std::ops::Range;
use std::sync::OnceLock;

/// Facets to a turn with which a bolt or a nut meets a mesh. With 64, a thread would stick.
const THREAD_FACETS: usize = 192;

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub colliders: Range<usize>,
    /// Pairs of its own colliders that collide, sorted.
    pub inner_pairs: Vec<[u32; 2]>,
    pub moves: bool,
    pub is_plane: bool,
}

/// Shapes in groups: a robot, a body, the ground. Each shape is a *collider*, numbered in the order
/// of adding. Two colliders meet if either moves, and they lie in two groups or are an inner pair.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) contact_cap: usize,
    pub(crate) shapes: Vec<Shape>,
    /// Each shape as a mesh, made when it first meets one.
    meshes: Vec<OnceLock<Option<TriangleMesh>>>,
    pub(crate) moves: Vec<bool>,
    pub(crate) groups: Vec<Group>,
}

impl Scene {
    /// An empty scene, in which one search of a concave pair keeps at most `contact_cap` contacts.
    pub fn new(contact_cap: usize) -> Self {
        Self { contact_cap, shapes: Vec::new(), meshes: Vec::new(), moves: Vec::new(), groups: Vec::new() }
    }
    /// Adds shapes, each with whether it can move, and returns their colliders. `collide_inside` says
    /// which two of them, counted within the group, meet each other.
    ///
    /// # Panics
    /// If a plane moves or shares its group.
    pub fn add_group(
        &mut self,
        shapes: impl IntoIterator<Item = (Shape, bool)>,
        collide_inside: impl Fn(usize, usize) -> bool,
    ) -> Range<usize> {
        let start = self.shapes.len();
        for (shape, moves) in shapes {
            self.shapes.push(shape);
            self.meshes.push(OnceLock::new());
            self.moves.push(moves);
        }
        let colliders = start..self.shapes.len();
        let is_plane = self.shapes[start..].iter().any(|shape| matches!(shape, Shape::Plane));
        let moves = self.moves[start..].contains(&true);
        assert!(!is_plane || (colliders.len() == 1 && !moves), "a plane is fixed, and a group of its own");
        let pairs = colliders.clone().flat_map(|first| (first + 1..colliders.end).map(move |second| [first, second]));
        let meet = |&[first, second]: &[usize; 2]| {
            (self.moves[first] || self.moves[second]) && collide_inside(first - start, second - start)
        };
        let inner_pairs = pairs.filter(meet).map(|pair| pair.map(|collider| collider as u32)).collect();
        if !colliders.is_empty() {
            self.groups.push(Group { colliders: colliders.clone(), inner_pairs, moves, is_plane });
        }
        colliders
    }

    /// A mesh meets another, and any shape with sharp corners, feature by feature.
    #[inline]
    pub(crate) fn as_meshes(&self, colliders: [usize; 2]) -> Option<[&TriangleMesh; 2]> {
        let mesh = |collider: usize| match &self.shapes[collider] {
            Shape::Mesh(mesh) => Some(&**mesh),
            shape @ (Shape::Box { .. } | Shape::Hull(_) | Shape::Thread(_)) => {
                let convert = || {
                    shape
                        .surface(THREAD_FACETS)
                        .and_then(|surface| TriangleMesh::new(&surface.vertices, &surface.triangles).ok())
                };
                self.meshes[collider].get_or_init(convert).as_ref()
            }
            _ => None,
        };
        colliders
            .iter()
            .any(|&collider| matches!(self.shapes[collider], Shape::Mesh(_)))
            .then(|| Some([mesh(colliders[0])?, mesh(colliders[1])?]))?
    }

    /// The shape of each collider.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }
}
