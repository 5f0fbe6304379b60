//! What there is to draw, and where it stands in one picture.

use crate::mesh::Faces;
use crate::primitives::Primitive;
use crate::texels::Texels;
use crate::tree::Bounds;
use crate::{Point, Pose};
use nalgebra::{Matrix3, Vector3};
use std::collections::HashMap;
use std::sync::Arc;
use stiction_input::limits::ALL_TEXTURE_PIXELS;
use stiction_urdf::{Geometry, Mesh, Projection, Texture, Wrap};

/// A flat primitive is drawn at least this thick, in metres.
const THINNEST: f64 = 1e-9;
/// What lies further off than this is not seen, in metres.
pub(crate) const FARTHEST: f32 = 1e9;

#[derive(Clone)]
pub(crate) enum Form {
    Primitive(Primitive),
    Mesh(Arc<Faces>),
}

/// A shape that is ready to be drawn.
#[derive(Clone)]
pub struct Object {
    pub(crate) form: Form,
    /// A point of the form lies at `middle + scale * point` in the shape's frame.
    pub(crate) middle: Vector3<f64>,
    pub(crate) scale: Vector3<f64>,
    /// Of the box around it.
    half: Vector3<f64>,
    pub(crate) skin: Option<(Arc<Texels>, Projection)>,
}

/// What the objects of one model have in common. The meshes and the textures must outlive it.
#[derive(Default)]
pub struct Shared {
    meshes: HashMap<*const Mesh, Object>,
    textures: HashMap<*const Texture, Arc<Texels>>,
    pixels: usize,
}

/// An object in one picture.
pub struct Placed<'a> {
    /// What it is.
    pub object: &'a Object,
    /// In the world.
    pub pose: Pose,
    /// Red, green, blue and opacity.
    pub color: [f64; 4],
    /// What the segmentation has for it.
    pub label: i32,
    /// Whether the camera is mounted on it, and so may look out from within.
    pub holds_camera: bool,
}

/// The same in the camera's frame.
pub(crate) struct Instance<'a> {
    pub object: &'a Object,
    /// A point of that frame lies at `matrix * point + shift` in the form's.
    pub matrix: Matrix3<f32>,
    pub shift: Point,
    pub bounds: Bounds,
    pub color: Point,
    pub opacity: f32,
    pub label: i32,
    /// Whether its triangles are seen from behind too.
    pub has_backs: bool,
}

impl Object {
    /// With no texture.
    pub fn of_mesh(mesh: &Arc<Mesh>) -> Self {
        let [lower, upper] = Geometry::Mesh(mesh.clone()).bounds();
        let middle = 0.5 * (lower + upper);
        let half = 0.5 * (upper - lower);
        let size = half.max().max(THINNEST);
        let form = Form::Mesh(Arc::new(Faces::new(mesh, &middle, size)));
        Self { form, middle, scale: Vector3::repeat(size), half, skin: None }
    }
}

impl Shared {
    fn texels(&mut self, texture: &Arc<Texture>) -> Result<Arc<Texels>, String> {
        if let Some(known) = self.textures.get(&Arc::as_ptr(texture)) {
            return Ok(known.clone());
        }
        self.pixels += texture.size()?.iter().product::<usize>();
        ALL_TEXTURE_PIXELS
            .check(self.pixels)
            .map_err(|excess| format!("with {}, the model {excess}", texture.name()))?;
        let texels = Arc::new(Texels::new(texture)?);
        Ok(self.textures.entry(Arc::as_ptr(texture)).or_insert(texels).clone())
    }

    /// With no geometry, it is the plane z = 0. Fails if its texture is damaged or too large.
    pub fn object(&mut self, geometry: Option<&Geometry>, wrap: Option<&Wrap>) -> Result<Object, String> {
        let skin = wrap.map(|wrap| self.texels(&wrap.texture).map(|texels| (texels, wrap.projection))).transpose()?;
        let half = || geometry.map_or(Vector3::repeat(1.0), |own| own.bounds()[1].map(|half| half.max(THINNEST)));
        let (primitive, scale) = match geometry {
            Some(Geometry::Mesh(mesh)) => {
                let known = self.meshes.entry(Arc::as_ptr(mesh));
                return Ok(Object { skin, ..known.or_insert_with(|| Object::of_mesh(mesh)).clone() });
            }
            Some(Geometry::Box { .. }) => (Primitive::Cube, half()),
            Some(Geometry::Cylinder { .. }) => (Primitive::Cylinder, half()),
            Some(Geometry::Capsule { length, .. }) => {
                (Primitive::Capsule((0.5 * length.max(0.0) / half().x) as f32), Vector3::repeat(half().x))
            }
            Some(_) => (Primitive::Ball, half()),
            None => (Primitive::Plane, half()),
        };
        Ok(Object { form: Form::Primitive(primitive), middle: Vector3::zeros(), scale, half: half(), skin })
    }
}

impl<'a> Instance<'a> {
    /// `None` if it cannot be seen at all.
    pub fn new(placed: &Placed<'a>, camera: &Pose) -> Option<Self> {
        let object = placed.object;
        let pose = camera.inv_mul(&placed.pose);
        let middle = pose.translation.vector + pose.rotation * object.middle;
        let matrix = Matrix3::from_diagonal(&object.scale.map(f64::recip)) * pose.rotation.matrix().transpose();
        let half = (pose.rotation.matrix().abs() * object.half).add_scalar(1e-6 * (middle.amax() + object.half.max()));
        let [red, green, blue, opacity] = placed.color.map(|channel| channel as f32);
        let is_in_reach = middle.iter().chain(&half).all(|own| own.abs() < 10.0 * f64::from(FARTHEST));
        (opacity > 0.0 && is_in_reach).then(|| Self {
            object,
            matrix: matrix.cast(),
            shift: -(matrix * middle).cast(),
            bounds: [middle - half, middle + half].map(|corner| corner.cast().into()),
            color: Point::new(red, green, blue),
            opacity,
            label: placed.label,
            has_backs: !placed.holds_camera && matches!(&object.form, Form::Mesh(faces) if !faces.is_closed),
        })
    }

    pub fn is_endless(&self) -> bool {
        matches!(self.object.form, Form::Primitive(Primitive::Plane))
    }
}
