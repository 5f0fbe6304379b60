//! `<compiler>`: how the rest of a file is to be understood, wherever it stands.

/// When a body's mass comes from its geoms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FromGeoms {
    Never,
    WithoutInertial,
    Always,
}

#[derive(Clone, Debug)]
pub(crate) struct Compiler {
    /// The radians in a written angle of 1.
    pub angle: f64,
    /// Each turn's axis, and whether that moves with the frame.
    pub(super) sequence: Vec<(usize, bool)>,
    pub mesh_folder: String,
    pub texture_folder: String,
    pub strips_paths: bool,
    pub from_geoms: FromGeoms,
    pub inertia_groups: [f64; 2],
    pub least_mass: f64,
    pub least_moment: f64,
    pub balances_inertia: bool,
    pub total_mass: f64,
    pub fits_boxes: bool,
    pub aligns_free_bodies: bool,
}
