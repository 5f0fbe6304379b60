//! A solid's elements, of either kind: what they weigh, store and push with.

use super::brick::Brick;
use super::element::{Element, Material};
use crate::{Tetrahedra, Vector};
use nalgebra::Matrix3;

pub(crate) enum Cells {
    Tetrahedra(Material, Vec<Element>),
    /// Each has this volume.
    Bricks(Box<Brick>, f64, Vec<[usize; 8]>),
}

impl Cells {
    pub fn new(mesh: &Tetrahedra, material: Material) -> Self {
        let Some([x, y, z]) = mesh.grid else {
            return Self::Tetrahedra(
                material,
                mesh.elements.iter().map(|&own| Element::new(own, &mesh.nodes)).collect(),
            );
        };
        let cell = |index: usize| {
            let lowest = [index % x, index / x % y, index / x / y];
            std::array::from_fn(|bits| {
                let [along, across, up] = [0, 1, 2].map(|axis| lowest[axis] + (bits >> axis & 1));
                (up * (y + 1) + across) * (x + 1) + along
            })
        };
        let size = mesh.nodes[cell(0)[7]] - mesh.nodes[0];
        Self::Bricks(Brick::new(size, &material).into(), size.product(), (0..x * y * z).map(cell).collect())
    }

    /// Calls `visit` with each one's nodes and its volume.
    pub fn for_each(&self, mut visit: impl FnMut(&[usize], f64)) {
        match self {
            Self::Tetrahedra(_, elements) => elements.iter().for_each(|own| visit(&own.nodes, own.volume)),
            Self::Bricks(_, volume, cells) => cells.iter().for_each(|own| visit(own, *volume)),
        }
    }

    /// Calls `push` with each elastic force on a node, and `couple` with each block of K between two, once for a pair in each element.
    pub fn linearize(
        &self,
        positions: &[[f64; 3]],
        mut push: impl FnMut(usize, Vector),
        mut couple: impl FnMut([usize; 2], Matrix3<f64>),
    ) {
        let pairs = |count: usize| (0..count).flat_map(|row| (0..=row).map(move |column| [row, column]));
        match self {
            Self::Tetrahedra(material, elements) => elements.iter().for_each(|element| {
                let deformation = element.deformation(positions);
                let stress = deformation.rotation * material.stress(&deformation.strain) * element.volume;
                element.nodes.into_iter().zip(element.gradients()).for_each(|(node, own)| push(node, -stress * own));
                let turned = element.gradients().map(|own| deformation.rotation * own);
                for pair @ [row, column] in pairs(4) {
                    couple(
                        pair.map(|own| element.nodes[own]),
                        material.stiffness(&turned[row], &turned[column]) * element.volume,
                    );
                }
            }),
            Self::Bricks(brick, _, cells) => cells.iter().for_each(|nodes| {
                let bending = brick.bending(nodes, positions);
                nodes.iter().zip(brick.forces(&bending)).for_each(|(&node, force)| push(node, -force));
                for pair @ [row, column] in pairs(8) {
                    couple(pair.map(|own| nodes[own]), brick.stiffness(&bending.rotation, row, column));
                }
            }),
        }
    }

    /// Of their strain, in joules.
    pub fn energy(&self, positions: &[[f64; 3]]) -> f64 {
        match self {
            Self::Tetrahedra(material, elements) => {
                let strains = elements.iter().map(|own| (own.deformation(positions).strain, own.volume));
                strains.map(|(strain, volume)| 0.5 * volume * strain.dot(&material.stress(&strain))).sum()
            }
            Self::Bricks(brick, _, cells) => cells.iter().map(|own| brick.energy(&brick.bending(own, positions))).sum(),
        }
    }

    /// The largest principal strain anywhere.
    pub fn strain(&self, positions: &[[f64; 3]]) -> f64 {
        let larger = |most: f64, strain: Matrix3<f64>| most.max(strain.symmetric_eigenvalues().amax());
        match self {
            Self::Tetrahedra(_, elements) => {
                elements.iter().map(|own| own.deformation(positions).strain).fold(0.0, larger)
            }
            Self::Bricks(brick, _, cells) => {
                cells.iter().flat_map(|own| brick.strains(&brick.bending(own, positions))).fold(0.0, larger)
            }
        }
    }
}
