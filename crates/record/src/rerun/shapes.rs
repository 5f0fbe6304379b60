//! The static look of one shape.

use super::{Sent, single};
use re_sdk::{EntityPath, RecordingStream};
use re_sdk_types::archetypes::{Boxes3D, Capsules3D, Cylinders3D, Ellipsoids3D, Mesh3D};
use re_sdk_types::components::FillMode;
use re_sdk_types::datatypes::{Quaternion, Rgba32};
use stiction::nalgebra::{Point3, UnitQuaternion, Vector3};
use stiction::urdf::{Geometry, Mesh};
use stiction::{Pose, Visual};

/// Faces that meet at a smaller angle than this cosine's are shaded as one curved surface.
const SMOOTH: f64 = 0.9;

pub(super) fn rotation(pose: &Pose) -> Quaternion {
    Quaternion::from_xyzw(UnitQuaternion::from_rotation_matrix(&pose.rotation).coords.cast().into())
}

pub(super) fn rgba(color: [f64; 4]) -> Rgba32 {
    let [red, green, blue, opacity] = color.map(|channel| (channel * 255.0).round() as u8);
    Rgba32::from_unmultiplied_rgba(red, green, blue, opacity)
}

pub(super) fn log(stream: &RecordingStream, path: EntityPath, visual: &Visual, color: Rgba32) -> Sent {
    let (centers, turns, colors, fill) =
        ([single(&visual.pose.translation.vector)], [rotation(&visual.pose)], [color], FillMode::Solid);
    match visual.geometry {
        Geometry::Sphere(radius) => stream.log_static(
            path,
            &Ellipsoids3D::from_centers_and_radii(centers, [radius as f32]).with_colors(colors).with_fill_mode(fill),
        ),
        Geometry::Box(size) => {
            let boxes = Boxes3D::from_centers_and_sizes(centers, [single(&size)]);
            stream.log_static(path, &boxes.with_quaternions(turns).with_colors(colors).with_fill_mode(fill))
        }
        Geometry::Cylinder(radius, length) => {
            let cylinders = Cylinders3D::from_lengths_and_radii([length as f32], [radius as f32]).with_centers(centers);
            stream.log_static(path, &cylinders.with_quaternions(turns).with_colors(colors).with_fill_mode(fill))
        }
        Geometry::Capsule(radius, length) => {
            // Rerun's capsules start at one end.
            let start = single(&(visual.pose * Point3::new(0.0, 0.0, -0.5 * length)).coords);
            let capsules =
                Capsules3D::from_lengths_and_radii([length as f32], [radius as f32]).with_translations([start]);
            stream.log_static(path, &capsules.with_quaternions(turns).with_colors(colors).with_fill_mode(fill))
        }
        Geometry::Mesh(ref mesh) => stream.log_static(path, &shaded(mesh, &visual.pose).with_albedo_factor(color)),
        _ => Ok(()),
    }
    .map_err(Into::into)
}

/// Each triangle gets its own corners, so that creases stay sharp.
fn shaded(mesh: &Mesh, pose: &Pose) -> Mesh3D {
    let vertices: Vec<Vector3<f64>> =
        mesh.vertices.iter().map(|&vertex| (pose * Point3::from(vertex)).coords).collect();
    let normal = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| vertices[index as usize]);
        (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vector3::z())
    };
    let (normals, mut around): (Vec<_>, _) =
        (mesh.triangles.iter().map(normal).collect(), vec![Vec::new(); vertices.len()]);
    let corners = || {
        mesh.triangles
            .iter()
            .zip(&normals)
            .flat_map(|(triangle, normal)| triangle.map(|index| (index as usize, *normal)))
    };
    corners().for_each(|(index, normal)| around[index].push(normal));
    let smooth = |(index, own): (usize, Vector3<f64>)| {
        single(&around[index].iter().filter(|other| own.dot(other) > SMOOTH).sum::<Vector3<f64>>().normalize())
    };
    Mesh3D::new(corners().map(|(index, _)| single(&vertices[index]))).with_vertex_normals(corners().map(smooth))
}
