//! The processor's instructions change no pixel, and no ray slips between two triangles.

use fearless_simd::Level;
use nalgebra::{IsometryMatrix3, Vector3};
use std::sync::Arc;
use stiction_render::{Lens, Light, Placed, Shared, render_on};
use stiction_urdf::{Geometry, Mesh, Pixels, Projection, Texture, Wrap};

/// A wavy sheet of 4 m, whose edges lie exactly under pixels' centres where it is flat.
fn sheet() -> Geometry {
    let height = |x: f64, y: f64| (0.1 * (5.0 * x).sin() * (3.0 * y).cos()).max(0.0);
    let vertex = |index: u32| [index % 129, index / 129].map(|own| f64::from(own) / 32.0 - 2.0);
    let vertices = (0..129 * 129).map(vertex).map(|[x, y]| Vector3::new(x, y, height(x, y)));
    let corners = (0..128 * 129).filter(|index| index % 129 < 128);
    let triangles = corners.flat_map(|own| [[own, own + 1, own + 130], [own, own + 130, own + 129]]);
    Geometry::Mesh(Arc::new(Mesh::new(vertices.collect(), triangles.collect())))
}

#[test]
fn a_picture_is_whole_and_the_same_on_the_oldest_processor() {
    let noise = Pixels::from_fn([37, 21], |column, row| [(column * 97) as u8, (row * 57) as u8, (column * row) as u8]);
    let wrap = Wrap::new(Texture::from_pixels("noise", noise).into(), Projection::Flat { scale: [0.7, 1.9] });
    let shapes =
        [sheet(), Geometry::Capsule { radius: 0.2, length: 0.5 }, Geometry::Box { size: Vector3::repeat(0.4) }];
    let mut shared = Shared::default();
    let objects = shapes.each_ref().map(|shape| shared.object(Some(shape), Some(&wrap)).unwrap());
    let placed = || {
        objects.iter().zip([0.0, 0.4, -0.5]).map(|(object, shift)| Placed {
            object,
            pose: IsometryMatrix3::new(
                Vector3::new(shift, 0.0, 2.0 - shift.abs()),
                Vector3::new(shift, 2.0 * shift, 0.0),
            ),
            color: [1.0, 0.9, 0.8, if shift < 0.0 { 0.5 } else { 1.0 }],
            label: 7,
            holds_camera: false,
        })
    };
    let mut lens = Lens::new([129, 129], 2.0 * (129.0_f64 / 256.0).atan());
    let mut light = Light::default();
    (lens.antialias, light.direction) = (2, [0.3, 0.2, 1.0]);
    let [best, oldest] = [Level::new(), Level::baseline()]
        .map(|level| render_on(level, placed(), (&IsometryMatrix3::identity(), &lens), &light, None));
    assert!(best == oldest);
    assert!(best.segmentation.iter().all(|&label| label == 7));
}
