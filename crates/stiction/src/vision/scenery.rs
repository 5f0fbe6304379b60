//! A model's visuals as the renderer takes them. They are prepared at the first picture, once for all its simulations.

use crate::drawing::{DRAWN_FACETS, drawn, primitive};
use crate::model::camera::Prop;
use crate::{BodyId, BodyKind, Error, Image, Lens, Model, Pose, Shape, Simulation, Visual};
use std::collections::HashSet;
use std::sync::Arc;
use stiction_render::{Object, Placed, Shared};
use stiction_urdf::{Geometry, Mesh, Part, Pixels, Projection, Texture, Wrap};

/// For bodies with no colour of their own.
const PALETTE: [[f64; 4]; 6] = [
    [0.9, 0.45, 0.15, 1.0],
    [0.2, 0.55, 0.85, 1.0],
    [0.3, 0.7, 0.35, 1.0],
    [0.85, 0.3, 0.35, 1.0],
    [0.6, 0.45, 0.8, 1.0],
    [0.9, 0.75, 0.2, 1.0],
];
const FIXED_COLOR: [f64; 4] = [0.78, 0.76, 0.7, 1.0];
/// The ground is a chessboard of two shades, whose squares have this side in metres.
const SQUARE: f32 = 0.1;
const GROUND_COLOR: [f64; 4] = [0.5, 0.53, 0.58, 1.0];
const DARK_SQUARE: u8 = 228;

/// Any geometry as a mesh.
pub fn triangles_of(geometry: &Geometry) -> Mesh {
    if let Geometry::Mesh(mesh) = geometry {
        return Mesh::clone(mesh);
    }
    let surface = primitive(geometry).and_then(|shape| shape.surface(DRAWN_FACETS));
    surface.map(|surface| Mesh::new(surface.vertices, surface.triangles)).unwrap_or_default()
}

impl Visual {
    pub(crate) fn new(body: BodyId, part: Part) -> Self {
        let Part { pose, geometry, color, wrap, is_endless, .. } = part;
        Self { body, pose, geometry, color, wrap, is_endless }
    }

    /// Its triangles, with their [`coordinates`](Mesh::coordinates) if it has a texture. A curved shape has 72 facets to a turn.
    pub fn mesh(&self) -> Mesh {
        let mut mesh = triangles_of(&self.geometry);
        if let Some(Wrap { projection, .. }) = self.wrap.as_ref().filter(|wrap| wrap.projection != Projection::Own) {
            let places = mesh.triangles.iter().map(|triangle| {
                let corners = triangle.map(|vertex| mesh.vertices[vertex as usize].cast::<f32>());
                corners.map(|corner| projection.place(corner.into(), (corners[0] + corners[1] + corners[2]).into()).0)
            });
            mesh.coordinates = places.collect();
        }
        mesh
    }
}

impl Model {
    /// The colour in which each of the [`visuals`](Self::visuals) is drawn: its own, or white under a texture, or one of a palette.
    pub fn visual_colors(&self) -> Vec<[f64; 4]> {
        let mut colors = Vec::with_capacity(self.visuals.len());
        for own in self.visuals.chunk_by(|first, second| first.body == second.body) {
            let is_free = self.body_kind(own[0].body) == BodyKind::Free;
            let plain = if is_free { PALETTE[colors.len() % PALETTE.len()] } else { FIXED_COLOR };
            colors.extend(own.iter().map(|own| own.color.unwrap_or(if own.wrap.is_some() { [1.0; 4] } else { plain })));
        }
        colors
    }

    /// Each flexible body, with the colour in which it is drawn.
    pub fn skin_colors(&self) -> impl Iterator<Item = (BodyId, [f64; 4])> {
        let bodies = self.flexibles.iter().map(|own| own.surface.body).zip(PALETTE.into_iter().cycle());
        bodies.map(|(body, plain)| (body, self.flexible_color(body).unwrap_or(plain)))
    }

    /// Every rigid shape that collides, in its body's frame and in the order of that body's shapes. A dish, a thread, a hull or a
    /// height field is a mesh, and a plane has no geometry.
    pub fn collision_shapes(&self) -> impl Iterator<Item = (BodyId, Pose, Option<Geometry>)> {
        self.colliders.iter().zip(self.scene.shapes()).map(|(collider, shape)| {
            let geometry = drawn(shape).filter(|_| !matches!(shape, Shape::Plane));
            (collider.body, self.bodies[collider.body.0].mount.offset.inv_mul(&collider.mount.offset), geometry)
        })
    }

    /// A texture whose header is damaged or too large is an error if there is a camera to see it, and otherwise a warning.
    pub(crate) fn check_textures(&mut self) -> Result<(), Error> {
        let mut seen = HashSet::new();
        for (body, wrap) in self.visuals.iter().filter_map(|own| Some((own.body, own.wrap.as_ref()?))) {
            match seen.insert(Arc::as_ptr(&wrap.texture)).then(|| wrap.texture.size()) {
                Some(Err(cause)) if self.cameras.is_empty() => self.warnings.push(cause),
                Some(Err(cause)) => return Err(Error::new(cause).within_body(self.body_name(body))),
                _ => {}
            }
        }
        Ok(())
    }

    fn props(&self) -> Result<Vec<Prop>, String> {
        let (mut shared, mut props) = (Shared::default(), Vec::new());
        let squares =
            Pixels::from_fn([128; 2], |column, row| [if (column < 64) == (row < 64) { 255 } else { DARK_SQUARE }; 3]);
        let board =
            Wrap::new(Texture::from_pixels("ground", squares).into(), Projection::Flat { scale: [0.5 / SQUARE; 2] });
        for body in self.bodies().filter(|&body| self.body_kind(body) == BodyKind::Ground && self.has_shapes(body)) {
            props.push(Prop {
                object: shared.object(None, Some(&board))?,
                body,
                pose: Pose::identity(),
                color: GROUND_COLOR,
            });
        }
        for (visual, color) in self.visuals.iter().zip(self.visual_colors()) {
            let object = shared.object(Some(&visual.geometry).filter(|_| !visual.is_endless), visual.wrap.as_ref())?;
            props.push(Prop { object, body: visual.body, pose: visual.pose, color });
        }
        Ok(props)
    }
}

impl Simulation {
    /// For a camera that may be fixed to a `carrier`.
    pub(super) fn draw(&self, pose: &Pose, lens: &Lens, carrier: Option<BodyId>) -> Result<Image, Error> {
        lens.validate().map_err(|(key, cause)| Error::new(cause).about(key))?;
        let model = &*self.model;
        let looks = &self.state.looks;
        let props = model.scenery.0.get_or_init(|| model.props()).as_ref().map_err(Error::new)?;
        let skins = model.skin_colors().filter_map(|(body, color)| {
            let mesh = Mesh::new(self.nodes(body).collect(), model.tetrahedra(body)?.triangles().collect());
            Some(Prop { object: Object::of_mesh(&mesh.into()), body, pose: self.pose(body).inverse(), color })
        });
        let skins = Vec::from_iter(skins);
        let link = |body: BodyId| (model.bodies[body.0].mount.mechanism, model.bodies[body.0].mount.link);
        let placed = props.iter().chain(&skins).filter(|prop| self.is_enabled(prop.body)).map(|prop| Placed {
            object: &prop.object,
            pose: self.pose(prop.body) * prop.pose,
            color: looks.tint(prop.body).unwrap_or(prop.color),
            label: prop.body.0 as i32,
            holds_camera: carrier.is_some_and(|carrier| model.body_moves(carrier) && link(carrier) == link(prop.body)),
        });
        let pool = self.threads.pool.as_ref().and_then(|pool| pool.present());
        Ok(stiction_render::render(placed, (pose, lens), &looks.light, pool))
    }
}
