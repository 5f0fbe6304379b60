//! Forward dynamics in linear time: the articulated-body algorithm.
//!
//! It is split into the part that depends on the inertias ([`articulate`]) and the part that depends
//! on the forces ([`solve_articulated`]), so that an iterative solver repeats only the second.

use crate::factor::{factorize_base, invert_pivot, solve_base};
use crate::rnea::inertial_wrenches;
use crate::{
    Force, GeneralInertia, Kinematics, Motion, NotPositiveDefinite, SpatialInertia, Topology, Tree, Workspace,
};
use nalgebra::Vector3;

/// What [`articulate`] keeps of one link.
#[derive(Clone, Copy, Debug, Default)]
pub struct Articulation {
    /// U / D, with U = Iᴬ s the articulated momentum of the joint's axis and D = sᵀU.
    coupling: Force,
    /// 1 / D.
    inverse: f64,
}

/// Prepares to solve with Σ Jᵀ I J + diag(`diagonal`); an empty `diagonal` stands for zeros.
/// `inertias` is overwritten, and `base` (21 numbers) is used only by a floating base.
pub fn articulate(
    topology: &Topology,
    axes: &[Motion],
    inertias: &mut [GeneralInertia],
    diagonal: &[f64],
    links: &mut [Articulation],
    base: &mut [f64],
) -> Result<(), NotPositiveDefinite> {
    for link in (1..topology.links()).rev() {
        let dof = topology.dof(link);
        let mut inertia = inertias[link];
        let momentum = inertia.apply(&axes[dof]);
        let inverse = invert_pivot(axes[dof].dot(&momentum) + diagonal.get(dof).unwrap_or(&0.0), dof)?;
        links[link] = Articulation { coupling: momentum * inverse, inverse };
        inertia.add_outer(-inverse, &momentum);
        inertias[topology.parent(link)] += inertia;
    }
    if topology.base_dofs() == 0 {
        return Ok(());
    }
    base[..21].copy_from_slice(&inertias[0].packed());
    for (dof, extra) in diagonal.iter().take(6).enumerate() {
        base[topology.row(dof).end - 1] += extra;
    }
    factorize_base(base)
}

/// x ← M⁻¹ (x + Jᵀ `wrenches`) for the M given to [`articulate`], and `twists` ← J x.
/// `wrenches` is overwritten.
#[inline]
pub fn solve_articulated(
    topology: &Topology,
    axes: &[Motion],
    links: &[Articulation],
    base: &[f64],
    wrenches: &mut [Force],
    x: &mut [f64],
    twists: &mut [Motion],
) {
    for link in (1..topology.links()).rev() {
        let dof = topology.dof(link);
        let wrench = wrenches[link];
        x[dof] += axes[dof].dot(&wrench);
        wrenches[topology.parent(link)] += wrench - links[link].coupling * x[dof];
    }
    twists[0] = Motion::ZERO;
    if topology.base_dofs() > 0 {
        let solved = solve_base(base, (wrenches[0] + Force::from_slice(x)).to_array());
        x[..6].copy_from_slice(&solved);
        twists[0] = Motion::from_slice(&solved);
    }
    for link in 1..topology.links() {
        let dof = topology.dof(link);
        let parent = twists[topology.parent(link)];
        x[dof] = x[dof] * links[link].inverse - parent.dot(&links[link].coupling);
        twists[link] = parent + axes[dof] * x[dof];
    }
}

/// ABA: the accelerations M⁻¹ (τ − c(q, v) − g(q)) under the joint forces τ.
///
/// # Panics
/// If a slice has the wrong length.
pub fn forward_dynamics(
    tree: &Tree,
    kinematics: &Kinematics,
    velocities: &[f64],
    forces: &[f64],
    gravity: &Vector3<f64>,
    workspace: &mut Workspace,
    accelerations: &mut [f64],
) -> Result<(), NotPositiveDefinite> {
    assert!(forces.len() == tree.dofs() && accelerations.len() == tree.dofs(), "wrong length");
    let topology = tree.topology();
    let axes = kinematics.axes();
    inertial_wrenches(tree, kinematics, velocities, None, gravity, workspace);
    let Workspace { twists, wrenches, articulated, articulations, .. } = workspace;
    for wrench in wrenches.iter_mut() {
        *wrench = -*wrench;
    }
    articulated.clear();
    articulated.extend(kinematics.inertias().iter().map(SpatialInertia::general));
    articulations.resize(topology.links(), Articulation::default());
    let mut base = [0.0; 21];
    articulate(topology, axes, articulated, &[], articulations, &mut base)?;
    accelerations.copy_from_slice(forces);
    solve_articulated(topology, axes, articulations, &base, wrenches, accelerations, twists);
    Ok(())
}
