//! A solid as tetrahedra, and its surface.

use crate::{Error, SCALE, Shape, Vector};
use nalgebra::{Matrix3, Vector3};

/// In one solid, whose factor grows faster than it does: that of a cube of so many takes gigabytes.
const MAX_ELEMENTS: usize = 500_000 / SCALE;
/// An element is flat if its volume is below this share of the cube of its longest edge.
const FLAT: f64 = 1e-9;

/// The shape of a [`Flexible`](crate::Flexible) body at rest, in its own frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Tetrahedra {
    pub(crate) nodes: Vec<Vector>,
    /// Each has a positive volume in this order.
    pub(crate) elements: Vec<[u32; 4]>,
    /// Anticlockwise from outside, each with its element.
    pub(crate) surface: Vec<([u32; 3], usize)>,
    /// A box's cells along each axis. They are its elements, and its tetrahedra only give its skin and its volume.
    pub(crate) grid: Option<[usize; 3]>,
}

/// Its columns are the edges from the first corner.
pub(crate) fn edges(corners: &[Vector; 4]) -> Matrix3<f64> {
    Matrix3::from_columns(&[1, 2, 3].map(|corner| corners[corner] - corners[0]))
}

impl Tetrahedra {
    /// From nodes in metres, and four of their indices for each element, in any order. Nodes that no element uses are dropped.
    pub fn new(nodes: &[Vector3<f64>], elements: &[[u32; 4]]) -> Result<Self, Error> {
        if elements.is_empty() || elements.len() > MAX_ELEMENTS {
            return Err(Error::new(format!(
                "there must be from 1 to {MAX_ELEMENTS} tetrahedra, not {}",
                elements.len()
            )));
        }
        let mut used: Vec<u32> = elements.as_flattened().into();
        used.sort_unstable();
        used.dedup();
        let place =
            |&node: &u32| nodes.get(node as usize).copied().filter(|place| place.iter().all(|value| value.is_finite()));
        let nodes = used
            .iter()
            .map(|node| place(node).ok_or_else(|| Error::new(format!("node {node} is missing, or not finite"))));
        let nodes: Vec<Vector> = nodes.collect::<Result<_, _>>()?;
        Shape::check_points(&nodes).map_err(Error::new)?;
        let oriented = |(index, element): (usize, &[u32; 4])| {
            let [a, b, c, d] = element.map(|node| used.partition_point(|&other| other < node) as u32);
            let edges = edges(&[a, b, c, d].map(|node| nodes[node as usize]));
            let longest = edges.column_iter().fold(0.0, |longest: f64, edge| longest.max(edge.norm()));
            match edges.determinant() {
                volume if volume > FLAT * longest.powi(3) => Ok([a, b, c, d]),
                volume if volume < -FLAT * longest.powi(3) => Ok([a, c, b, d]),
                _ => Err(Error::new(format!("tetrahedron {index}, counted from 0, is flat"))),
            }
        };
        let elements: Vec<_> = elements.iter().enumerate().map(oriented).collect::<Result<_, _>>()?;

        let faces = |(index, &[a, b, c, d]): (usize, &[u32; 4])| {
            [[a, c, b], [a, b, d], [b, c, d], [a, d, c]].map(|face| (face, index))
        };
        let sorted = |&(mut face, _): &([u32; 3], usize)| {
            face.sort_unstable();
            face
        };
        let mut faces: Vec<_> = elements.iter().enumerate().flat_map(faces).collect();
        faces.sort_by_cached_key(sorted);
        let shared = || faces.chunk_by(|first, second| sorted(first) == sorted(second));
        if let Some(crowd) =
            shared().find(|sides| sides.len() > 2 || (sides.len() == 2 && is_turned(sides[0].0, sides[1].0)))
        {
            return Err(Error::new(format!(
                "tetrahedra {} and {}, counted from 0, overlap",
                crowd[0].1,
                crowd[crowd.len() - 1].1
            )));
        }
        let surface = shared().filter(|sides| sides.len() == 1).map(|sides| sides[0]).collect();
        Ok(Self { nodes, elements, surface, grid: None })
    }

    /// A centred box with these full extents, cut into `cells` along each axis, and each cell into five tetrahedra.
    /// Its elements are the cells themselves, which bend truly however thin they are.
    pub fn cuboid(size: [f64; 3], cells: [usize; 3]) -> Result<Self, Error> {
        Shape::Box { size: size.into() }.validate().map_err(Error::new)?;
        let count = cells.iter().fold(1_usize, |count, &along| count.saturating_mul(along));
        if count == 0 || count > MAX_ELEMENTS / 5 {
            return Err(Error::new(format!("`cells` must make from 1 to {} cells, not {cells:?}", MAX_ELEMENTS / 5))
                .about("cells"));
        }
        let grid = |[x, y, z]: [usize; 3]| (0..x * y * z).map(move |index| [index % x, index / x % y, index / x / y]);
        let node = |[x, y, z]: [usize; 3]| ((z * (cells[1] + 1) + y) * (cells[0] + 1) + x) as u32;
        let place =
            |place: [usize; 3]| Vector::from_fn(|axis, _| size[axis] * (place[axis] as f64 / cells[axis] as f64 - 0.5));
        let cut = |cell: [usize; 3]| {
            // Neighbours are mirror images, so that their diagonals agree.
            let corner = |bits: usize| node([0, 1, 2].map(|axis| cell[axis] + ((bits >> axis & 1) ^ (cell[axis] & 1))));
            [[0, 3, 5, 6], [1, 0, 3, 5], [2, 0, 3, 6], [4, 0, 5, 6], [7, 3, 5, 6]].map(|element| element.map(corner))
        };
        let mesh = Self::new(
            &grid(cells.map(|along| along + 1)).map(place).collect::<Vec<_>>(),
            &grid(cells).flat_map(cut).collect::<Vec<_>>(),
        )?;
        Ok(Self { grid: Some(cells), ..mesh })
    }

    /// Of one element, with its nodes at these places.
    pub(crate) fn volume(&self, element: usize, place: impl Fn(usize) -> Vector) -> f64 {
        edges(&self.elements[element].map(|node| place(node as usize))).determinant() / 6.0
    }

    /// In metres. A body's [nodes](crate::Simulation::nodes) are in this order.
    pub fn nodes(&self) -> &[Vector3<f64>] {
        &self.nodes
    }

    /// Four indices of nodes each.
    pub fn elements(&self) -> &[[u32; 4]] {
        &self.elements
    }

    /// The triangles of its skin, anticlockwise from outside.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> + '_ {
        self.surface.iter().map(|face| face.0)
    }
}

/// Whether two triangles with the same corners go round the same way.
fn is_turned([a, b, c]: [u32; 3], other: [u32; 3]) -> bool {
    [[a, b, c], [b, c, a], [c, a, b]].contains(&other)
}
