//! The static look of one shape.

use super::columns::{colors, indices, vectors};
use super::pen::Pen;
use super::{Sent, single};
use re_sdk::{EntityPath, SerializedComponentBatch};
use re_sdk_types::archetypes::{Boxes3D, Capsules3D, Cylinders3D, Ellipsoids3D, Mesh3D};
use re_sdk_types::datatypes::{Quaternion, Rgba32};
use stiction::nalgebra::{Point3, UnitQuaternion, Vector3};
use stiction::urdf::{Geometry, Mesh};
use stiction::{Pose, Visual};

/// Faces that meet at a smaller angle than this cosine's are shaded as one curved surface.
const SMOOTH: f64 = 0.85;

pub(super) fn rotation(pose: &Pose) -> Quaternion {
    Quaternion::from_xyzw(UnitQuaternion::from_rotation_matrix(&pose.rotation).coords.cast().into())
}

pub(super) fn rgba(color: [f64; 4]) -> Rgba32 {
    let [red, green, blue, opacity] = color.map(|channel| (channel * 255.0).round() as u8);
    Rgba32::from_unmultiplied_rgba(red, green, blue, opacity)
}

/// Colours a mesh of so many vertices. An opaque one leaves its albedo to the view, which so can make it see-through.
pub(super) fn painted(mut mesh: Mesh3D, vertices: usize, color: Rgba32) -> Mesh3D {
    if color.to_array()[3] < u8::MAX {
        return mesh.with_albedo_factor(color);
    }
    let paint = colors(vec![color; vertices]);
    mesh.vertex_colors = Some(SerializedComponentBatch::new(paint, Mesh3D::descriptor_vertex_colors()));
    mesh
}

/// Whether it is solid or see-through is left to the view.
pub(super) fn log(pen: &Pen, path: EntityPath, visual: &Visual, color: Rgba32) -> Sent {
    let (centers, turns, colors) = ([single(&visual.pose.translation.vector)], [rotation(&visual.pose)], [color]);
    match visual.geometry {
        Geometry::Sphere { radius } => {
            pen.constant(path, &Ellipsoids3D::from_centers_and_radii(centers, [radius as f32]).with_colors(colors))
        }
        Geometry::Ellipsoid { size } => {
            let balls = Ellipsoids3D::from_centers_and_half_sizes(centers, [single(&(size * 0.5))]);
            pen.constant(path, &balls.with_quaternions(turns).with_colors(colors))
        }
        Geometry::Box { size } => {
            let boxes = Boxes3D::from_centers_and_sizes(centers, [single(&size)]);
            pen.constant(path, &boxes.with_quaternions(turns).with_colors(colors))
        }
        Geometry::Cylinder { radius, length } => {
            let cylinders = Cylinders3D::from_lengths_and_radii([length as f32], [radius as f32]).with_centers(centers);
            pen.constant(path, &cylinders.with_quaternions(turns).with_colors(colors))
        }
        Geometry::Capsule { radius, length } => {
            // Rerun's capsules start at one end.
            let start = single(&(visual.pose * Point3::new(0.0, 0.0, -0.5 * length)).coords);
            let capsules =
                Capsules3D::from_lengths_and_radii([length as f32], [radius as f32]).with_translations([start]);
            pen.constant(path, &capsules.with_quaternions(turns).with_colors(colors))
        }
        Geometry::Mesh(ref mesh) => pen.constant(path, &shaded(mesh, &visual.pose, color)),
        _ => Ok(()),
    }
}

/// A vertex is repeated for each side of a crease, so that creases stay sharp and the rest is smooth.
fn shaded(mesh: &Mesh, pose: &Pose, color: Rgba32) -> Mesh3D {
    /// One side of the creases at a vertex.
    struct Side {
        vertex: usize,
        /// The direction of its first face.
        facing: Vector3<f64>,
        /// The sum of its faces' normals by area, so that a flat face is not bent by the bevel around it.
        normal: Vector3<f64>,
        /// The vertex's side before this one.
        previous: Option<usize>,
    }
    let (mut sides, mut latest, mut triangles) = (Vec::<Side>::new(), vec![None; mesh.vertices.len()], Vec::new());
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize]);
        let normal = (b - a).cross(&(c - a));
        let Some(facing) = normal.try_normalize(0.0) else { continue };
        triangles.push(triangle.map(|vertex| {
            let vertex = vertex as usize;
            let mut known = std::iter::successors(latest[vertex], |&side: &usize| sides[side].previous);
            let side = known.find(|&side| sides[side].facing.dot(&facing) > SMOOTH).unwrap_or_else(|| {
                let previous = latest[vertex].replace(sides.len());
                sides.push(Side { vertex, facing, normal: Vector3::zeros(), previous });
                sides.len() - 1
            });
            sides[side].normal += normal;
            side as u32
        }));
    }
    let positions = sides.iter().map(|side| single(&(pose * Point3::from(mesh.vertices[side.vertex])).coords));
    let normals = sides.iter().map(|side| single(&(pose.rotation * side.normal.normalize())));
    let mut shaded = Mesh3D::update_fields();
    shaded.triangle_indices =
        Some(SerializedComponentBatch::new(indices(triangles), Mesh3D::descriptor_triangle_indices()));
    let batch = |values: Vec<[f32; 3]>, descriptor| Some(SerializedComponentBatch::new(vectors(values), descriptor));
    shaded.vertex_positions = batch(positions.collect(), Mesh3D::descriptor_vertex_positions());
    shaded.vertex_normals = batch(normals.collect(), Mesh3D::descriptor_vertex_normals());
    painted(shaded, sides.len(), color)
}
