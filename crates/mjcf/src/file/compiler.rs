//! `<compiler>`: how the rest of a file is to be understood, wherever it stands.

use super::{Attributes, Element};
use crate::{Error, Vector};
use stiction::nalgebra::Rotation3;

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
    sequence: Vec<(usize, bool)>,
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

impl Compiler {
    pub fn read(root: &Element) -> Result<Self, Error> {
        let sections = Vec::from_iter(root.all("compiler").cloned());
        let given = sections.split_last().map_or(root.own(), |(last, earlier)| Attributes::new(last, earlier));
        let axis = |letter: char| Some(("xyz".find(letter.to_ascii_lowercase())?, letter.is_lowercase()));
        let sequence = given.text("eulerseq").unwrap_or("xyz").chars().map(axis).collect::<Option<Vec<_>>>();
        let folder = |key: &str| given.layers().rev().find_map(|layer| layer.get(key).or(layer.get("assetdir")));
        if given.word("coordinate", &["local", "global"])? == "global" {
            return Err(given
                .error("coordinate", "is global, which MuJoCo 2.3.3 was the last to read; save the file with that"));
        }
        Ok(Self {
            angle: if given.word("angle", &["degree", "radian"])? == "degree" { 1_f64.to_radians() } else { 1.0 },
            sequence: (sequence.filter(|axes| axes.len() == 3))
                .ok_or_else(|| given.error("eulerseq", "must be three of x, y, z, X, Y and Z"))?,
            mesh_folder: folder("meshdir").unwrap_or_default().into(),
            texture_folder: folder("texturedir").unwrap_or_default().into(),
            strips_paths: given.flag("strippath", false)?,
            from_geoms: match given.word("inertiafromgeom", &["auto", "true", "false"])? {
                "true" => FromGeoms::Always,
                "false" => FromGeoms::Never,
                _ => FromGeoms::WithoutInertial,
            },
            inertia_groups: given.exactly("inertiagrouprange", [0.0, 5.0])?,
            least_mass: given.not_negative("boundmass", 0.0)?,
            least_moment: given.not_negative("boundinertia", 0.0)?,
            balances_inertia: given.flag("balanceinertia", false)?,
            total_mass: given.number("settotalmass", -1.0)?,
            fits_boxes: given.flag("fitaabb", false)?,
            aligns_free_bodies: given.flag("alignfree", false)?,
        })
    }

    /// From written angles.
    pub fn euler(&self, angles: [f64; 3]) -> Rotation3<f64> {
        self.sequence.iter().zip(angles).fold(Rotation3::identity(), |rotation, (&(axis, moves), angle)| {
            let turn = Rotation3::new(Vector::ith(axis, angle * self.angle));
            if moves { rotation * turn } else { turn * rotation }
        })
    }
}
