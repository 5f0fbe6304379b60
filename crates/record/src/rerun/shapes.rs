//! The static look of one shape.

use super::columns::{colors, indices, vectors};
use super::pen::Pen;
use super::{Sent, single};
use re_sdk::{EntityPath, SerializedComponentBatch};
use re_sdk_types::archetypes::{Boxes3D, Capsules3D, Cylinders3D, Ellipsoids3D, Mesh3D};
use re_sdk_types::datatypes::{ImageFormat, Quaternion, Rgba32};
use stiction::nalgebra::{Point3, UnitQuaternion};
use stiction::urdf::{Geometry, Mesh, Pixels};
use stiction::{Pose, Smooth, Visual};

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
pub(super) fn log(pen: &Pen, path: EntityPath, visual: &Visual, color: Rgba32, texture: Option<&Pixels>) -> Sent {
    if let Some(texture) = texture {
        return pen.constant(path, &textured(&visual.mesh(), &visual.pose, color, texture));
    }
    let centers = [single(&visual.pose.translation.vector)];
    let turns = [rotation(&visual.pose)];
    let colors = [color];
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

/// Of these sides of a mesh.
fn bare(mesh: &Mesh, smooth: &Smooth, pose: &Pose, sides: impl Iterator<Item = usize> + Clone) -> Mesh3D {
    let positions =
        sides.clone().map(|side| single(&(pose * Point3::from(mesh.vertices[smooth.vertices[side]])).coords));
    let normals = sides.map(|side| single(&(pose.rotation * smooth.normals[side])));
    let batch = |values: Vec<[f32; 3]>, descriptor| Some(SerializedComponentBatch::new(vectors(values), descriptor));
    let mut bare = Mesh3D::update_fields();
    bare.vertex_positions = batch(positions.collect(), Mesh3D::descriptor_vertex_positions());
    bare.vertex_normals = batch(normals.collect(), Mesh3D::descriptor_vertex_normals());
    bare
}

fn shaded(mesh: &Mesh, pose: &Pose, color: Rgba32) -> Mesh3D {
    let smooth = Smooth::new(mesh);
    let mut shaded = bare(mesh, &smooth, pose, 0..smooth.vertices.len());
    let triangles = indices(smooth.triangles.iter().map(|own| own.1).collect());
    shaded.triangle_indices = Some(SerializedComponentBatch::new(triangles, Mesh3D::descriptor_triangle_indices()));
    painted(shaded, smooth.vertices.len(), color)
}

/// Each triangle has its own three vertices.
fn textured(mesh: &Mesh, pose: &Pose, color: Rgba32, texture: &Pixels) -> Mesh3D {
    let smooth = Smooth::new(mesh);
    let mut textured =
        bare(mesh, &smooth, pose, smooth.triangles.iter().flat_map(|own| own.1).map(|side| side as usize));
    let places = smooth.triangles.iter().flat_map(|own| mesh.coordinates.get(own.0).copied().unwrap_or_default());
    textured.vertex_texcoords =
        Some(SerializedComponentBatch::new(vectors(places.collect()), Mesh3D::descriptor_vertex_texcoords()));
    let format = ImageFormat::rgb8(texture.size.map(|side| side as u32));
    painted(
        textured.with_albedo_texture(format, texture.colors.as_flattened().to_vec()),
        3 * smooth.triangles.len(),
        color,
    )
}
