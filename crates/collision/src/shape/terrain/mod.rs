//! A height field: a grid of heights, with everything below it solid.
//!
//! Each cell is two triangles, which share the diagonal from its lowest x and y to its highest. Cells are found by
//! index, so nothing is prepared but a coarse grid of maxima.

mod rays;

use super::probing::Sample;
use super::{LENGTHS, positive};
use crate::bounds::Bounds;
use crate::{ShapeError, Surface, Vector, from_parry, to_parry};
use nalgebra::Vector2;
use parry3d_f64::query::PointQuery;
use std::ops::RangeInclusive;

/// The most heights; drawing one takes 48 bytes.
const MAX_NODES: usize = 5_000_000;
/// The side of a block of the coarse grid, in cells.
const BLOCK: usize = 8;
/// An edge counts as bent if it departs from flat by this share of a cell.
const BENT: f64 = 1e-7;
/// How far (rad) a normal may lie outside the cone of a peak or a ridge.
const CONE_SLACK: f64 = 0.1;
/// The steps from a node to its neighbours, anticlockwise. Each is the sum of the two beside it.
const SPOKES: [Node; 6] = [[1, 0], [1, 1], [0, 1], [-1, 0], [-1, -1], [0, -1]];

/// A column and a row.
type Node = [isize; 2];

/// Heights over a rectangle that is centred on the origin. Everything below them is solid.
#[derive(Clone, Debug)]
pub struct Heightfield {
    heights: Vec<f64>,
    /// The last column and row.
    pub(crate) last: Node,
    /// Half of its size, and the size of a cell and the inverse of that.
    pub(crate) half: Vector2<f64>,
    cell: Vector2<f64>,
    density: Vector2<f64>,
    /// The greatest height of each block, row by row.
    tops: Vec<f64>,
    /// Around its surface.
    pub(crate) bounds: Bounds,
    pub(crate) radius: f64,
}

/// One triangle, anticlockwise from above.
pub(crate) struct Facet {
    pub(crate) nodes: [Node; 3],
    pub(crate) corners: [Vector; 3],
    pub(crate) normal: Vector,
}

impl Facet {
    /// Whether it is the half of its cell at the higher y.
    #[inline(always)]
    fn is_upper(&self) -> bool {
        self.nodes[1][1] > self.nodes[0][1]
    }
}

/// A convex edge, which runs anticlockwise round the first of its two faces.
pub(crate) struct Ridge {
    pub(crate) ends: [Vector; 2],
    pub(crate) normals: [Vector; 2],
    pub(crate) key: u64,
}

impl Heightfield {
    /// `size` is its extent along x and y, in metres. `heights` has rows of `columns` each: a row runs along x, and rows go
    /// up y. There must be at least two of each, and at most 5 million heights.
    pub fn new(size: [f64; 2], columns: usize, heights: Vec<f64>) -> Result<Self, ShapeError> {
        size.iter().try_for_each(|&extent| positive("size", extent))?;
        let rows = heights.len() / columns.max(1);
        Self::check_counts([columns, rows])?;
        if rows * columns != heights.len() {
            return Err(ShapeError(format!("its {} heights do not fill rows of {columns}", heights.len())));
        }
        if let Some(index) = heights.iter().position(|height| height.is_nan() || height.abs() > LENGTHS[1]) {
            let row = index / columns + 1;
            let column = index % columns + 1;
            let height = heights[index];
            let most = LENGTHS[1];
            return Err(ShapeError(format!(
                "height {column} of row {row} must be within {most:e} m of zero, not {height}"
            )));
        }
        let half = Vector2::from(size) * 0.5;
        let cell = Vector2::new(size[0] / (columns - 1) as f64, size[1] / (rows - 1) as f64);
        let lowest = heights.iter().copied().fold(f64::INFINITY, f64::min);
        let highest = heights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let bounds =
            Bounds { lower: Vector::new(-half.x, -half.y, lowest), upper: Vector::new(half.x, half.y, highest) };
        let last = [columns as isize - 1, rows as isize - 1];
        let mut field = Self {
            heights,
            last,
            half,
            cell,
            density: cell.map(f64::recip),
            tops: Vec::new(),
            bounds,
            radius: half.push(highest.max(-lowest)).norm(),
        };
        let blocks = |axis: usize| {
            let starts = (0..last[axis]).step_by(BLOCK);
            starts.map(move |start| start..=(start + BLOCK as isize).min(last[axis]))
        };
        let all = blocks(1).flat_map(|rows| blocks(0).map(move |columns| [columns, rows.clone()]));
        field.tops = all.map(|nodes| field.top_of(nodes)).collect();
        Ok(field)
    }

    /// Whether a field may have so many columns and rows.
    #[doc(hidden)]
    pub fn check_counts([columns, rows]: [usize; 2]) -> Result<(), ShapeError> {
        if columns < 2 || rows < 2 {
            Err(ShapeError(format!("it needs at least 2 rows of 2 heights, not {rows} of {columns}")))
        } else if columns.saturating_mul(rows) > MAX_NODES {
            Err(ShapeError(format!("it may have at most {MAX_NODES} heights, not {rows} rows of {columns}")))
        } else {
            Ok(())
        }
    }

    /// The shorter side of a cell.
    #[inline(always)]
    pub(crate) fn detail(&self) -> f64 {
        self.cell.x.min(self.cell.y)
    }

    #[inline(always)]
    fn has(&self, node: Node) -> bool {
        (0..=self.last[0]).contains(&node[0]) && (0..=self.last[1]).contains(&node[1])
    }

    #[inline(always)]
    pub(crate) fn index(&self, [column, row]: Node) -> usize {
        (row * (self.last[0] + 1) + column) as usize
    }

    #[inline(always)]
    fn height(&self, node: Node) -> f64 {
        self.heights[self.index(node)]
    }

    #[inline(always)]
    pub(crate) fn place(&self, node: Node) -> Vector {
        let [x, y] = [0, 1].map(|axis| node[axis] as f64 * self.cell[axis] - self.half[axis]);
        Vector::new(x, y, self.height(node))
    }

    /// The cell nearest to a coordinate.
    #[inline(always)]
    fn cell_along(&self, axis: usize, point: &Vector) -> isize {
        (((point[axis] + self.half[axis]) * self.density[axis]) as isize).clamp(0, self.last[axis] - 1)
    }

    /// The columns and the rows of the cells under a box, if there are any.
    #[inline(always)]
    fn cells_under(&self, bounds: &Bounds) -> Option<[RangeInclusive<isize>; 2]> {
        let is_over =
            (0..2).all(|axis| bounds.lower[axis] <= self.half[axis] && bounds.upper[axis] >= -self.half[axis]);
        is_over.then(|| [0, 1].map(|axis| self.cell_along(axis, &bounds.lower)..=self.cell_along(axis, &bounds.upper)))
    }

    #[inline(always)]
    fn top_of(&self, [columns, rows]: [RangeInclusive<isize>; 2]) -> f64 {
        let row = |row: isize| &self.heights[self.index([*columns.start(), row])..=self.index([*columns.end(), row])];
        rows.flat_map(row).fold(f64::NEG_INFINITY, |top, &height| if height > top { height } else { top })
    }

    /// False if a box in its frame is surely clear of it.
    #[inline]
    pub(crate) fn may_reach(&self, bounds: &Bounds) -> bool {
        let Some([columns, rows]) = self.cells_under(bounds).filter(|_| bounds.lower.z <= self.bounds.upper.z) else {
            return false;
        };
        if (columns.end() - columns.start() + 2) * (rows.end() - rows.start() + 2) <= (BLOCK * BLOCK) as isize {
            return bounds.lower.z <= self.top_of([columns, rows].map(|cells| *cells.start()..=cells.end() + 1));
        }
        let [columns, mut rows] =
            [columns, rows].map(|cells| *cells.start() as usize / BLOCK..=*cells.end() as usize / BLOCK);
        let width = (self.last[0] as usize).div_ceil(BLOCK);
        rows.any(|row| self.tops[row * width..][columns.clone()].iter().any(|&top| bounds.lower.z <= top))
    }

    #[inline(always)]
    fn facet(&self, [column, row]: Node, is_upper: bool) -> Facet {
        let nodes = match is_upper {
            false => [[column, row], [column + 1, row], [column + 1, row + 1]],
            true => [[column, row], [column + 1, row + 1], [column, row + 1]],
        };
        let corners = nodes.map(|node| self.place(node));
        Facet { nodes, corners, normal: (corners[1] - corners[0]).cross(&(corners[2] - corners[0])).normalize() }
    }

    /// The one over or under a point, or the nearest such.
    #[inline]
    pub(crate) fn facet_at(&self, point: &Vector) -> Facet {
        let cell = [0, 1].map(|axis| self.cell_along(axis, point));
        let [x, y] = [0, 1].map(|axis| (point[axis] + self.half[axis]) * self.density[axis] - cell[axis] as f64);
        self.facet(cell, y > x)
    }

    /// How far (m) a point lies outside a facet, seen from above and along the axes.
    #[inline(always)]
    pub(crate) fn beyond(&self, facet: &Facet, point: &Vector) -> f64 {
        let offset = (point - facet.corners[0]).xy();
        let diagonal = offset.component_mul(&self.density).dot(&Vector2::new(1.0, -1.0)) * self.detail();
        let sides = match facet.is_upper() {
            true => [-offset.x, offset.y - self.cell.y, diagonal],
            false => [-offset.y, offset.x - self.cell.x, -diagonal],
        };
        sides[0].max(sides[1]).max(sides[2])
    }

    /// Calls `visit` with each facet that may reach into a box, and a key.
    #[inline(always)]
    pub(crate) fn for_each_facet(&self, bounds: &Bounds, mut visit: impl FnMut(&Facet, u64)) {
        let Some([columns, rows]) = self.cells_under(bounds) else { return };
        for row in rows {
            for column in columns.clone() {
                let diagonal = self.height([column, row]).max(self.height([column + 1, row + 1]));
                // The box's extremes in the cell's coordinates, in which the diagonal is x = y.
                let origin = self.place([column, row]);
                let [lower, upper] =
                    [bounds.lower, bounds.upper].map(|end| (end - origin).xy().component_mul(&self.density));
                let halves = [(upper.x >= lower.y, [column + 1, row]), (upper.y >= lower.x, [column, row + 1])];
                for (half, (is_under, third)) in halves.into_iter().enumerate() {
                    if is_under && diagonal.max(self.height(third)) >= bounds.lower.z {
                        visit(&self.facet([column, row], half == 1), (2 * self.index([column, row]) + half) as u64);
                    }
                }
            }
        }
    }

    /// The same, with each one's corners and normal.
    pub(crate) fn for_each_triangle(&self, bounds: &Bounds, mut visit: impl FnMut([Vector; 3], Vector)) {
        self.for_each_facet(bounds, |facet, _| visit(facet.corners, facet.normal));
    }

    /// Side `slot` of a facet, if it is convex and belongs to that one. The second face of one on the border is a wall.
    #[inline]
    pub(crate) fn ridge(&self, facet: &Facet, slot: usize) -> Option<Ridge> {
        let [from, to, third] = [0, 1, 2].map(|step| facet.nodes[(slot + step) % 3]);
        let ends = [facet.corners[slot], facet.corners[(slot + 1) % 3]];
        let beyond = [0, 1].map(|axis| from[axis] + to[axis] - third[axis]);
        let along = ends[1] - ends[0];
        let across = if !self.has(beyond) {
            Vector::new(along.y, -along.x, 0.0)
        } else if from < to && self.is_bent_down(ends[0].z + ends[1].z - self.height(third) - self.height(beyond)) {
            (self.place(beyond) - ends[0]).cross(&along)
        } else {
            return None;
        };
        let key = 3 * (2 * self.index(facet.nodes[0]) + usize::from(facet.is_upper())) + slot;
        Some(Ridge { ends, normals: [facet.normal, across.normalize()], key: key as u64 })
    }

    #[inline(always)]
    fn is_bent_down(&self, bend: f64) -> bool {
        bend > BENT * self.detail()
    }

    /// Whether corner `slot` of a facet belongs to that one.
    #[inline(always)]
    pub(crate) fn owns_corner(&self, facet: &Facet, slot: usize) -> bool {
        let node = facet.nodes[slot];
        let cell = facet.nodes[0];
        let is_upper = facet.is_upper();
        (0..2).all(|axis| cell[axis] == node[axis].min(self.last[axis] - 1))
            && is_upper == (node == [cell[0], cell[1] + 1])
    }

    /// Whether the surface really turns at a node, so that it can be the first to touch a face.
    pub(crate) fn is_peak(&self, node: Node) -> bool {
        let rises = SPOKES.map(|[x, y]| {
            Some([node[0] + x, node[1] + y])
                .filter(|&own| self.has(own))
                .map(|own| self.height(own) - self.height(node))
        });
        let is_corner = (0..2).all(|axis| node[axis] == 0 || node[axis] == self.last[axis]);
        let (mut convex, mut bent) = (usize::from(is_corner), usize::from(is_corner));
        for spoke in 0..6 {
            let bend = match [5, 0, 1].map(|step| rises[(spoke + step) % 6]) {
                [Some(before), Some(own), Some(after)] => own - before - after,
                [_, Some(_), _] => f64::INFINITY,
                _ => 0.0,
            };
            convex += usize::from(self.is_bent_down(bend));
            bent += usize::from(self.is_bent_down(bend.abs()));
        }
        convex >= 2 && bent >= 3
    }

    /// Whether a unit normal points out of the field at a node.
    pub(crate) fn peak_faces(&self, node: Node, normal: &Vector) -> bool {
        let neighbours = SPOKES.iter().map(|[x, y]| [node[0] + x, node[1] + y]).filter(|&own| self.has(own));
        let mut spokes = neighbours.map(|own| self.place(own) - self.place(node)).chain([-Vector::z()]);
        spokes.all(|spoke| spoke.dot(normal) <= CONE_SLACK * spoke.norm())
    }

    /// Calls `visit` with each peak, and the ends of each ridge, that may reach into a box; with a key; and with what tells
    /// whether a unit normal points out of the field there.
    pub(crate) fn for_each_feature(
        &self,
        bounds: &Bounds,
        mut visit: impl FnMut(&[Vector], u64, &dyn Fn(&Vector) -> bool),
    ) {
        self.for_each_facet(bounds, |facet, _| {
            for (slot, &node) in facet.nodes.iter().enumerate() {
                if self.owns_corner(facet, slot) && self.is_peak(node) {
                    visit(&facet.corners[slot..=slot], 2 * self.index(node) as u64, &|normal| {
                        self.peak_faces(node, normal)
                    });
                }
                if let Some(Ridge { ends, normals: [first, second], key }) = self.ridge(facet, slot) {
                    let along = (ends[1] - ends[0]).normalize();
                    let spokes = [first.cross(&along), along.cross(&second), -(first + second)];
                    visit(&ends, 2 * key + 1, &|normal| spokes.iter().all(|spoke| spoke.dot(normal) <= CONE_SLACK));
                }
            }
        });
    }

    /// How far a point is outside its nearest wall, and that one's normal.
    #[inline(always)]
    pub(crate) fn nearest_wall(&self, point: &Vector) -> Sample {
        let (axis, distance) = (point.xy().abs() - self.half).argmax();
        Sample { distance, normal: Vector::ith(axis, point[axis].signum()), branch: 0 }
    }

    /// The signed distance. From inside, and from more than a cell away, it is that of the plane above or below.
    pub(crate) fn sample(&self, point: &Vector) -> Sample {
        let (facet, wall) = (self.facet_at(point), self.nearest_wall(point));
        let top = Sample { distance: facet.normal.dot(&(point - facet.corners[0])), normal: facet.normal, branch: 0 };
        let outer = if wall.distance > top.distance { wall } else { top };
        let window = top.distance / top.normal.z;
        if top.distance <= 0.0 || window.max(wall.distance) > self.cell.max() {
            return outer;
        }
        let mut nearest = Sample { distance: f64::INFINITY, ..top };
        self.for_each_facet(
            &Bounds::around(*point, Vector::repeat(window + 2.0 * wall.distance.max(0.0))),
            |facet, _| {
                let [a, b, c] = facet.corners.each_ref().map(to_parry);
                let on_it = parry3d_f64::shape::Triangle::new(a, b, c).project_local_point(to_parry(point), true).point;
                let away = point - from_parry(on_it);
                let height = facet.normal.dot(&(point - facet.corners[0]));
                if away.norm() < nearest.distance {
                    let is_over = away.norm() < height + 1e-9;
                    let normal = away.try_normalize(1e-9).filter(|_| !is_over).unwrap_or(facet.normal);
                    nearest = Sample { distance: away.norm(), normal, branch: 0 };
                }
            },
        );
        if nearest.distance.is_finite() { nearest } else { outer }
    }

    /// As it is drawn: with walls down to a floor a little below its lowest point.
    pub(crate) fn surface(&self) -> Surface {
        let [columns, rows] = self.last;
        let nodes = (0..=rows).flat_map(|row| (0..=columns).map(move |column| [column, row]));
        let index = |node: Node| self.index(node) as u32;
        let rim: Vec<Node> = (0..columns)
            .map(|column| [column, 0])
            .chain((0..rows).map(|row| [columns, row]))
            .chain((0..columns).map(|column| [columns - column, rows]))
            .chain((0..rows).map(|row| [0, rows - row]))
            .collect();
        let floor = self.floor();
        let mut vertices = Vec::with_capacity(self.heights.len() + rim.len() + 1);
        vertices.extend(nodes.map(|node| self.place(node)));
        vertices.extend(rim.iter().map(|&node| self.place(node).xy().push(floor)).chain([Vector::z() * floor]));
        let mut triangles = Vec::with_capacity(2 * self.heights.len() + 3 * rim.len());
        for [column, row] in (0..rows).flat_map(|row| (0..columns).map(move |column| [column, row])) {
            let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[x, y]| index([column + x, row + y]));
            triangles.extend([[a, b, c], [a, c, d]]);
        }
        for (place, next) in (0..rim.len()).map(|place| (place, (place + 1) % rim.len())) {
            let [foot, next_foot, middle] = [place, next, rim.len()].map(|own| (self.heights.len() + own) as u32);
            let [top, next_top] = [place, next].map(|own| index(rim[own]));
            triangles.extend([[top, foot, next_foot], [top, next_foot, next_top], [foot, middle, next_foot]]);
        }
        Surface { vertices, triangles }
    }

    /// The height of the floor with which it is drawn.
    pub(crate) fn floor(&self) -> f64 {
        self.bounds.lower.z - 0.02 * self.half.min()
    }
}
