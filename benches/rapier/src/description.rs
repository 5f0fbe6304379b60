//! What `benches/versus/description.py` and `settings.py` write.

use serde::Deserialize;

/// `x y z qx qy qz qw`.
pub type Placement = [f64; 7];

#[derive(Deserialize)]
pub struct Job {
    pub scene: Scene,
    pub settings: Settings,
}

#[derive(Deserialize)]
pub struct Settings {
    pub solver_iterations: usize,
    pub pgs_iterations: usize,
    pub length_unit: f64,
    /// In metres.
    pub prediction_distance: Option<f64>,
    pub contact_frequency: f64,
    pub contact_damping: f64,
    pub contact_recycling: bool,
    pub coulomb_friction: bool,
    pub friction_in_bias_pass: bool,
    pub multibody: bool,
}

#[derive(Deserialize)]
pub struct Scene {
    pub step: f64,
    pub steps: usize,
    pub lead_in: usize,
    pub gravity: [f64; 3],
    pub ground_friction: Option<f64>,
    pub mechanisms: Vec<Mechanism>,
}

#[derive(Deserialize)]
pub struct Mechanism {
    pub floating: bool,
    pub weightless: bool,
    pub friction: f64,
    pub pose: Placement,
    pub velocity: [f64; 3],
    pub spin: [f64; 3],
    pub links: Vec<Link>,
}

#[derive(Deserialize)]
pub struct Link {
    pub mass: f64,
    pub center: [f64; 3],
    pub inertia: [[f64; 3]; 3],
    pub shapes: Vec<Shape>,
    pub joint: Option<Joint>,
}

#[derive(Deserialize)]
pub struct Shape {
    pub kind: String,
    pub pose: Placement,
    pub half_sizes: Vec<f64>,
    pub points: Vec<[f64; 3]>,
}

#[derive(Deserialize)]
pub struct Joint {
    pub parent: usize,
    pub origin: Placement,
    pub slides: bool,
    pub axis: [f64; 3],
    pub limits: [f64; 2],
    pub effort: f64,
    pub passive_damping: f64,
    pub position: f64,
    pub target: f64,
    pub stiffness: f64,
    pub damping: f64,
}
