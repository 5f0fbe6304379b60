//! Elastic solids.

pub(super) mod pins;

use super::BodyPin;
use super::limits::{MAX_REGIONS, finite, finite_pose, not_negative, positive};
use super::material::{DEFAULT_FRICTION, Surfaces};
use crate::error::require;
use crate::model::flexible::{Cells, FlexibleData, Material, Solid};
use crate::model::{Collider, Mount};
use crate::{BodyKind, Error, ErrorKind, Method, Model, Motion, Pose, Tetrahedra, Vector};
use nalgebra::{Point3, Vector3};
use std::sync::Arc;
use stiction_collision::Skin;
use stiction_dynamics::{Inertia, Tree};
use stiction_solver::NodalPattern;

/// A sweeping solver stores a dense column of A⁻¹ for each contact, which beyond this many nodes would take gigabytes.
const MAX_SWEPT_NODES: usize = 3000;
/// Tetrahedra whose edges are longer than this share of a plate's thickness make it half as stiff again as it is.
const COARSE_EDGE: f64 = 0.6;
/// A box bends along a side that is this many times its thinnest, and needs so many cells along it to be within 3%.
const SLENDER: f64 = 4.0;
const BENDING_CELLS: usize = 3;

/// A box in a flexible body's own frame, which chooses the nodes that lie in it or on it at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// Its lowest and its highest corner; these may be infinite.
    pub corners: [Vector3<f64>; 2],
}

impl Region {
    /// Between two corners.
    pub fn new(lowest: [f64; 3], highest: [f64; 3]) -> Self {
        Self { corners: [lowest.into(), highest.into()] }
    }

    /// For each node. `size` is that of an element, against which rounding is nothing.
    pub(super) fn chooses(&self, nodes: &[Vector], size: f64) -> Result<Vec<bool>, Error> {
        let [lowest, highest] = [self.corners[0].add_scalar(-1e-4 * size), self.corners[1].add_scalar(1e-4 * size)];
        let chosen: Vec<bool> = nodes.iter().map(|node| lowest <= *node && *node <= highest).collect();
        let span = nodes.iter().fold([nodes[0]; 2], |[lower, upper], node| [lower.inf(node), upper.sup(node)]);
        let [lower, upper] = span.map(<[f64; 3]>::from);
        chosen
            .contains(&true)
            .then_some(chosen)
            .ok_or_else(|| Error::new(format!("its region holds no node; they span from {lower:?} to {upper:?}")))
    }
}

/// A constant force on a flexible body, spread evenly over the skin in a region; or if there is none, over the nodes there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Load {
    /// Where it acts.
    pub region: Region,
    /// In newtons, in world axes.
    pub force: Vector3<f64>,
}

impl Load {
    /// A force on a region.
    pub fn new(region: Region, force: [f64; 3]) -> Self {
        Self { region, force: force.into() }
    }
}

/// An elastic body of corotational elements, with its state at time zero. It is implicit, and so stable at any stiffness.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Flexible {
    /// Unique among bodies and robots.
    pub name: String,
    /// Its shape at rest.
    pub mesh: Arc<Tetrahedra>,
    /// In kg/m³.
    pub density: f64,
    /// Young's modulus, in Pa.
    pub modulus: f64,
    /// Poisson's ratio; 0.3 by default.
    pub poisson: f64,
    /// Rayleigh's factor on the stiffness, in seconds; 0.01 by default. It damps deformation alone.
    pub damping: f64,
    /// Rayleigh's factor on the mass, in 1/s; 0 by default. It damps all motion, as a thick fluid would.
    pub mass_damping: f64,
    /// 0.8 by default. A pair uses the geometric mean of its two values.
    pub friction: f64,
    /// Whether its skin meets itself.
    pub self_collision: bool,
    /// Its frame in the world.
    pub pose: Pose,
    /// The velocity of its origin, and its angular velocity, in world axes.
    pub velocity: Motion,
    /// Nodes in these stay where they start.
    pub pins: Vec<Region>,
    /// Nodes in these move with a body or a link.
    pub body_pins: Vec<BodyPin>,
    /// Constant forces.
    pub loads: Vec<Load>,
    /// Red, green, blue and opacity, from 0 to 1.
    pub color: Option<[f64; 4]>,
}

fn area(nodes: &[Vector], face: [u32; 3]) -> f64 {
    let [a, b, c] = face.map(|node| nodes[node as usize]);
    0.5 * (b - a).cross(&(c - a)).norm()
}

impl Flexible {
    /// At rest at the origin.
    pub fn new(name: impl Into<String>, mesh: impl Into<Arc<Tetrahedra>>, density: f64, modulus: f64) -> Self {
        Self {
            name: name.into(),
            mesh: mesh.into(),
            density,
            modulus,
            poisson: 0.3,
            damping: 0.01,
            mass_damping: 0.0,
            friction: DEFAULT_FRICTION,
            self_collision: false,
            pose: Pose::identity(),
            velocity: Motion::ZERO,
            pins: Vec::new(),
            body_pins: Vec::new(),
            loads: Vec::new(),
            color: None,
        }
    }

    fn validate(&self, model: &Model) -> Result<(), Error> {
        positive("density", self.density).and(positive("modulus", self.modulus))?;
        require("poisson", self.poisson, self.poisson > -1.0 && self.poisson < 0.5, "above −1 and below 0.5")?;
        not_negative("damping", self.damping).and(not_negative("mass_damping", self.mass_damping))?;
        self.skin().validate("shape").and(finite_pose(&self.pose))?;
        finite("velocity", &self.velocity.linear).and(finite("angular_velocity", &self.velocity.angular))?;
        let regions = self.pins.len() + self.body_pins.len() + self.loads.len();
        if regions > MAX_REGIONS {
            return Err(Error::new(format!("it may have {MAX_REGIONS} of `pin` and `load` together, not {regions}"))
                .of(ErrorKind::Limit)
                .about("pin"));
        }
        let method = model.solver.method;
        let nodes = self.mesh.nodes.len();
        if matches!(method, Method::Pgs | Method::Sor | Method::SymmetricSor) && nodes > MAX_SWEPT_NODES {
            let name = method.name();
            return Err(Error::new(format!(
                "{name} cannot solve a body of more than {MAX_SWEPT_NODES} nodes, and it has {nodes}; canal, subadmm and admm can"
            )).of(ErrorKind::Limit));
        }
        Ok(())
    }

    /// The median height of the elements over the skin's triangles.
    fn element_size(&self) -> f64 {
        let nodes = &self.mesh.nodes;
        let height = |&(face, element): &([u32; 3], usize)| {
            3.0 * self.mesh.volume(element, |node| nodes[node]) / area(nodes, face)
        };
        let mut heights: Vec<f64> = self.mesh.surface.iter().map(height).collect();
        heights.sort_by(f64::total_cmp);
        heights[heights.len() / 2]
    }

    /// Why its mesh cannot bend as the body would, if it cannot.
    fn coarseness(&self) -> Option<String> {
        let Tetrahedra { nodes, elements, grid, .. } = &*self.mesh;
        if let Some(cells) = grid {
            let size = nodes[nodes.len() - 1] - nodes[0];
            let axis = (0..3).find(|&axis| size[axis] >= SLENDER * size.min() && cells[axis] < BENDING_CELLS)?;
            return Some(format!(
                "it is slender along {}, and needs at least {BENDING_CELLS} `cells` there",
                ["x", "y", "z"][axis]
            ));
        }
        let volume: f64 = (0..elements.len()).map(|own| self.mesh.volume(own, |node| nodes[node])).sum();
        let thickness = 2.0 * volume / self.mesh.triangles().map(|face| area(nodes, face)).sum::<f64>();
        let length = |&[a, b, c, d]: &[u32; 4]| {
            let edges = [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]];
            edges.map(|[from, to]| (nodes[to as usize] - nodes[from as usize]).norm()).iter().sum::<f64>() / 6.0
        };
        let edge = elements.iter().map(length).sum::<f64>() / elements.len() as f64;
        (edge > COARSE_EDGE * thickness).then(|| {
            format!(
                "its tetrahedra are about {edge:.2e} m long, and so too stiff; they should be under {:.2e} m",
                COARSE_EDGE * thickness
            )
        })
    }

    fn solid(&self) -> Result<Solid, Error> {
        let nodes = &self.mesh.nodes;
        let cells = Cells::new(&self.mesh, Material::new(self.modulus, self.poisson));
        let (mut masses, mut pinned) = (vec![0.0; nodes.len()], vec![false; nodes.len()]);
        let mut couplings = Vec::new();
        cells.for_each(|own, volume| {
            for (count, &node) in own.iter().enumerate() {
                masses[node] += self.density * volume / own.len() as f64;
                couplings.extend(own[..count].iter().map(|&other| [node, other]));
            }
        });
        let size = self.element_size();
        for (index, pin) in self.pins.iter().enumerate() {
            let chosen = pin.chooses(nodes, size).map_err(|error| error.within_item("pin", index))?;
            pinned.iter_mut().zip(chosen).for_each(|(pinned, chosen)| *pinned |= chosen);
        }
        let centre = nodes.iter().sum::<Vector>() / nodes.len() as f64;
        let radius = nodes.iter().fold(0.0, |furthest: f64, node| furthest.max((node - centre).norm()));
        Ok(Solid {
            mesh: self.mesh.clone(),
            crossing_time: radius * (self.density / self.modulus).sqrt(),
            pattern: NodalPattern::with_places(3 * nodes.len(), couplings, nodes).into(),
            cells,
            masses,
            pinned,
            damping: [self.mass_damping, self.damping],
        })
    }

    fn nodal_loads(&self, solid: &Solid, size: f64) -> Result<Vec<Vector>, Error> {
        let nodes = &self.mesh.nodes;
        let mut loads = vec![Vector::zeros(); if self.loads.is_empty() { 0 } else { nodes.len() }];
        for (index, Load { region, force }) in self.loads.iter().enumerate() {
            let chosen = finite("force", force)
                .and(region.chooses(nodes, size))
                .map_err(|error| error.within_item("load", index))?;
            let mut shares = vec![0.0; nodes.len()];
            for face in self.mesh.triangles().filter(|face| face.iter().all(|&node| chosen[node as usize])) {
                for corner in 0..3 {
                    // Each corner of a cell's face gets a quarter, so a right angle counts twice.
                    let [own, first, second] = [0, 1, 2].map(|next| nodes[face[(corner + next) % 3] as usize]);
                    let is_double = self.mesh.grid.is_some() && (first - own).dot(&(second - own)) == 0.0;
                    shares[face[corner] as usize] += area(nodes, face) * if is_double { 2.0 } else { 1.0 };
                }
            }
            if shares.iter().all(|&share| share == 0.0) {
                shares = solid.masses.iter().zip(chosen).map(|(mass, chosen)| mass * f64::from(chosen)).collect();
            }
            let sum: f64 = shares.iter().sum();
            loads.iter_mut().zip(shares).for_each(|(load, share)| *load += force * (share / sum));
        }
        Ok(loads)
    }

    fn is_like(&self, other: &Self) -> bool {
        let numbers = |body: &Self| [body.density, body.modulus, body.poisson, body.damping, body.mass_damping];
        numbers(self) == numbers(other) && self.pins == other.pins && self.mesh == other.mesh
    }

    fn skin(&self) -> crate::Material {
        crate::Material::of(self.friction, 0.0, 0.0, 0.0)
    }

    /// After all that is rigid. `previous` is the flexible body that was added last.
    pub(super) fn add_to(
        &self,
        model: &mut Model,
        previous: Option<&Self>,
        surfaces: &mut Surfaces,
    ) -> Result<(), Error> {
        self.validate(model)?;
        let solid = match model.flexibles.last().filter(|_| previous.is_some_and(|previous| self.is_like(previous))) {
            Some(like) => like.solid.clone(),
            None => {
                let warning = |cause| format!("flexible \"{}\" is too coarse to bend as it should: {cause}", self.name);
                model.warnings.extend(self.coarseness().map(warning));
                self.solid()?.into()
            }
        };
        let size = self.element_size();
        let mechanism = model.push_mechanism(&self.name, Tree::fixed(Pose::identity(), Inertia::ZERO));
        let mount = Mount { mechanism, link: 0, offset: Pose::identity() };
        let body = model.push_body(&self.name, BodyKind::Flexible, mount)?;
        let state = &mut model.initial;
        let firsts = (state.positions.len(), state.velocities.len());
        for (&node, &pinned) in self.mesh.nodes.iter().zip(&solid.pinned) {
            state.positions.extend(&(self.pose * Point3::from(node)).coords);
            state.velocities.extend(&(self.velocity.at(&(self.pose.rotation * node)) * f64::from(!pinned)));
        }
        let (positions, dofs) = (firsts.0..state.positions.len(), firsts.1..state.velocities.len());
        model.armatures.resize(dofs.end, 0.0);
        let own = &mut model.mechanisms[mechanism];
        (own.dofs, own.yields, own.flexible) = (dofs.clone(), true, Some(model.flexibles.len()));
        model.scene.add_skin(Skin::new(&self.mesh.nodes, self.mesh.triangles().collect(), size, self.self_collision));
        let surface = Collider {
            centre: Vector::zeros(),
            body,
            mount,
            moves: true,
            yields: true,
            class: 0,
            surface: surfaces.place(model, self.skin()),
            place: 0,
        };
        let loads = self.nodal_loads(&solid, size)?;
        let mut held = solid.pinned.clone();
        model.flexibles.push(FlexibleData {
            solid,
            surface,
            positions,
            dofs,
            loads,
            held: Vec::new(),
            color: self.color,
        });
        for pin in &self.body_pins {
            pin.add_to(model, size, &mut held).map_err(|error| error.within_named("pin to", &pin.to))?;
        }
        Ok(())
    }
}
