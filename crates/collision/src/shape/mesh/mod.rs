//! Triangle meshes that collide as they are drawn.

mod crossings;
mod faces;
mod features;
mod glide;
mod grouping;
mod nearest;
pub(super) mod repair;
mod sieve;
mod tree;
mod wide;

pub(crate) use features::{Facing, Features, Kind, Sweep, covers};
pub(crate) use glide::Glide;
pub use repair::Repairs;
pub(crate) use sieve::{Sieve, Sketch};
pub(crate) use tree::Node;

use crate::bounds::Bounds;
use crate::{Surface, Vector};
use repair::{Closed, Holes, ends, pseudo_normals};
use sieve::FeatureTrees;
use std::sync::{Arc, OnceLock};
use tree::{Cone, Leaf};

/// An edge counts as bent from this angle (rad) on.
const BENT: f64 = 1e-4;
/// Features are tested for facing each other with their vertices moved this far (m) inwards, so that
/// faces which lie flush do not catch on each other.
pub(crate) const INSET: f64 = 10e-6;
/// The sine at which a spoke hides its corner. A corner with very many is never tested for that.
const HIDDEN: f64 = 0.3;
const MAX_HIDDEN_SPOKES: usize = 12;
/// A fine mesh has more triangles than this.
pub(crate) const FINE_MESH: usize = 4000;
/// The walls' thickness is measured under this many triangles.
const THICKNESS_SAMPLES: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub ends: [u32; 2],
    /// The unit directions from it into its two faces.
    wings: [Vector; 2],
    /// The unit direction midway between its faces' normals.
    outward: Vector,
}

#[derive(Clone, Debug)]
pub(crate) struct Corner {
    pub vertex: u32,
    /// The unit directions of the edges that leave it, and last of all the one into the solid.
    spokes: Vec<Vector>,
}

impl Corner {
    /// Whether a spoke stands well proud of it in every direction, as in a crease: then it meets no face.
    /// The direction in which they stand least proud is normal to a face of their tips' hull.
    fn is_hidden(&self) -> bool {
        let spokes = &self.spokes;
        let count = self.spokes.len();
        let is_open = |direction: Vector| spokes.iter().all(|spoke| spoke.dot(&direction) <= HIDDEN * direction.norm());
        let triples =
            (0..count).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c].map(|tip| spokes[tip]))));
        let mut normals = triples.map(|[a, b, c]| (b - a).cross(&(c - a)));
        count <= MAX_HIDDEN_SPOKES
            && !is_open(-spokes[count - 1])
            && !normals.any(|normal| is_open(normal) || is_open(-normal))
    }
}

/// A face, with its share of the convex edges and of the corners. Each of those has one owner.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facet {
    pub normal: Vector,
    pub edges: Vec<Edge>,
    pub corners: Vec<Corner>,
}

/// A closed surface with its features and their trees.
#[derive(Clone, Debug)]
pub(crate) struct Polyhedron {
    pub(crate) surface: Surface,
    pub(crate) facets: Vec<Facet>,
    pub(crate) nodes: Vec<Node>,
    trees: FeatureTrees,
    twins: Vec<u32>,
    vertex_normals: Vec<Vector>,
    chart: OnceLock<Option<Arc<glide::Chart>>>,
    pub(crate) bounds: Bounds,
    pub(crate) radius: f64,
    /// About half the thickness of its thin walls.
    pub(crate) thickness: f64,
}

impl Polyhedron {
    /// The stand-in for a shape of another kind, about that shape's origin.
    pub(crate) fn of_surface(surface: &Surface) -> Option<Self> {
        repair::close(&surface.vertices, &surface.triangles, Holes::Kept).map(Self::new).ok()
    }

    pub(super) fn new(Closed { surface, twins, repairs, .. }: Closed) -> Self {
        let mut mesh = Self {
            facets: Vec::new(),
            nodes: Vec::with_capacity(2 * surface.triangles.len()),
            trees: FeatureTrees::default(),
            twins,
            vertex_normals: pseudo_normals(&surface),
            chart: OnceLock::new(),
            bounds: Bounds::of_points(&surface.vertices),
            radius: surface.vertices.iter().map(Vector::norm).fold(0.0, f64::max),
            thickness: 0.0,
            surface,
        };
        let [mut faces, mut corners, mut edges] = mesh.find_features();
        tree::build(&mut faces, &mut mesh.nodes);
        mesh.trees = FeatureTrees::new(&mesh, &mut faces, &mut corners, &mut edges);
        mesh.thickness = if repairs.is_sheet() { 0.5 * repair::SHEET } else { mesh.measure_thickness() };
        mesh
    }

    /// Whether it has so many triangles that walking on them beats their trees.
    pub(crate) fn is_fine(&self) -> bool {
        self.facets.len() > FINE_MESH
    }

    pub(crate) fn prepare_to_glide(&self) {
        self.chart();
    }

    /// Made when it is first needed.
    fn chart(&self) -> Option<&glide::Chart> {
        self.chart.get_or_init(|| glide::Chart::new(self).map(Arc::new)).as_deref()
    }

    #[inline(always)]
    pub(crate) fn vertex(&self, index: u32) -> Vector {
        self.surface.vertices[index as usize]
    }

    #[inline(always)]
    pub(crate) fn inset_vertex(&self, index: u32) -> Vector {
        self.vertex(index) - self.vertex_normals[index as usize] * INSET
    }

    #[inline(always)]
    pub(crate) fn corners(&self, triangle: usize) -> [Vector; 3] {
        self.surface.triangles[triangle].map(|index| self.vertex(index))
    }

    /// The index of an edge or a corner is three times its triangle's, plus its slot there.
    #[inline(always)]
    pub(crate) fn edge(&self, index: usize) -> &Edge {
        &self.facets[index / 3].edges[index % 3]
    }

    #[inline(always)]
    pub(crate) fn corner(&self, index: usize) -> &Corner {
        &self.facets[index / 3].corners[index % 3]
    }

    /// The faces, the corners and the edges. Only convex edges, and vertices where they really turn, can be
    /// the first to touch anything.
    fn find_features(&mut self) -> [Vec<Leaf>; 3] {
        let triangles = &self.surface.triangles;
        let count = self.surface.vertices.len();
        let normal = |triangle: usize| {
            let [a, b, c] = self.corners(triangle);
            // A sliver with no area borrows a neighbour's.
            (b - a)
                .cross(&(c - a))
                .try_normalize(1e-9 * (b - a).norm() * (c - a).norm())
                .unwrap_or(self.vertex_normals[triangles[triangle][0] as usize])
        };
        let mut facets: Vec<Facet> =
            (0..triangles.len()).map(|triangle| Facet { normal: normal(triangle), ..Facet::default() }).collect();
        let leaf = |index: usize, corners: [Vector; 3], normals: &[Vector]| {
            let cone = Cone::around(normals.iter().map(|&axis| Cone { axis, radius: 0.0 }));
            Leaf { index: index as u32, corners, normal: cone.axis, cone }
        };
        let faces = (0..facets.len()).map(|face| leaf(face, self.corners(face), &[facets[face].normal])).collect();
        let (mut corners, mut edges) = (Vec::new(), Vec::new());
        let mut leaving = vec![Vec::new(); count];
        let mut convex = vec![0; count];
        let mut bent = vec![0; count];
        for half_edge in 0..3 * triangles.len() {
            let [from, to] = ends(triangles, half_edge);
            let twin = self.twins[half_edge] as usize;
            let along = (self.vertex(to) - self.vertex(from)).normalize();
            let [own, other] = [half_edge, twin].map(|side| facets[side / 3].normal);
            let angle = own.cross(&other).dot(&along).atan2(own.dot(&other));
            leaving[from as usize].push((half_edge / 3, along));
            convex[from as usize] += usize::from(angle > BENT);
            bent[from as usize] += usize::from(angle.abs() > BENT);
            if angle > BENT && half_edge < twin {
                let wings = [own.cross(&along), along.cross(&other)];
                let outward = (own + other - wings[0] - wings[1]).normalize();
                let owned = &mut facets[half_edge / 3].edges;
                let ends = [from, to].map(|end| self.vertex(end));
                edges.push(leaf(
                    half_edge / 3 * 3 + owned.len(),
                    [ends[0], ends[1], ends[0].lerp(&ends[1], 0.5)],
                    &[own, other],
                ));
                owned.push(Edge { ends: [from, to], wings, outward });
            }
        }
        for (vertex, leaving) in
            leaving.iter().enumerate().filter(|&(vertex, _)| convex[vertex] >= 2 && bent[vertex] >= 3)
        {
            let normals: Vec<Vector> = leaving.iter().map(|spoke| facets[spoke.0].normal).collect();
            let spokes = leaving.iter().map(|spoke| spoke.1).chain([-self.vertex_normals[vertex]]).collect();
            let owned = &mut facets[leaving[0].0].corners;
            let corner = Corner { vertex: vertex as u32, spokes };
            if !corner.is_hidden() {
                corners.push(leaf(3 * leaving[0].0 + owned.len(), [self.vertex(corner.vertex); 3], &normals));
            }
            owned.push(corner);
        }
        self.facets = facets;
        [faces, corners, edges]
    }

    /// The radius of the largest ball inside that touches a triangle's middle, for the thinnest tenth.
    fn measure_thickness(&self) -> f64 {
        let stride = self.facets.len().div_ceil(THICKNESS_SAMPLES);
        let radius = |triangle: usize| {
            let middle = self.corners(triangle).iter().sum::<Vector>() / 3.0;
            let normal = self.facets[triangle].normal;
            let fits = |&radius: &f64| -self.sample(&(middle - normal * radius)).distance > 0.5 * radius;
            std::iter::successors(Some(self.bounds.half().min()), |radius| Some(0.7 * radius)).take(32).find(fits)
        };
        // A face that is buried in another shell is no wall, and a sliver holds no ball.
        let is_exposed = |&triangle: &usize| {
            self.winding(&(self.corners(triangle).iter().sum::<Vector>() / 3.0 + self.facets[triangle].normal * INSET))
                <= 0
        };
        let mut radii: Vec<f64> =
            (0..self.facets.len()).step_by(stride).filter(is_exposed).filter_map(radius).collect();
        radii.sort_by(f64::total_cmp);
        radii.get(radii.len() / 10).map_or(0.0, |radius| 0.7 * radius).max(0.5 * repair::SHEET)
    }
}
