//! The mass matrix: the composite rigid-body algorithm.

use crate::{Kinematics, Motion, SpatialInertia, Topology, Tree, Workspace};

/// CRBA on any link inertias: writes Σ Jᵀ I J as a tree matrix (see [`Topology`]).
/// Each entry of `inertias` ends as the sum over that link's subtree.
#[inline]
pub fn composite_matrix<I: SpatialInertia>(
    topology: &Topology,
    axes: &[Motion],
    inertias: &mut [I],
    matrix: &mut [f64],
) {
    let base = topology.base_dofs();
    for link in (1..topology.links()).rev() {
        let dof = topology.dof(link);
        let composite = inertias[link];
        let momentum = composite.apply(&axes[dof]);
        let row = &mut matrix[topology.row(dof)];
        if base > 0 {
            row[..6].copy_from_slice(&momentum.to_array());
        }
        for (entry, &column) in row[base..].iter_mut().zip(&topology.columns(dof)[base..]) {
            *entry = axes[column].dot(&momentum);
        }
        inertias[topology.parent(link)] += composite;
    }
    if base > 0 {
        matrix[..21].copy_from_slice(&inertias[0].general().packed());
    }
}

/// CRBA: the mass matrix as a tree matrix. [`to_dense`](crate::to_dense) expands it.
pub fn mass_matrix(tree: &Tree, kinematics: &Kinematics, workspace: &mut Workspace, matrix: &mut Vec<f64>) {
    matrix.resize(tree.topology().entries(), 0.0);
    workspace.composites.clear();
    workspace.composites.extend_from_slice(kinematics.inertias());
    composite_matrix(tree.topology(), kinematics.axes(), &mut workspace.composites, matrix);
}
