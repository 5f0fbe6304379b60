//! An STL, OBJ, COLLADA or glTF file, with one file beside it for its materials or its buffer.
#![no_main]

use stiction_urdf::Mesh;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let name = match input.first() {
        Some(b'<') => "shape.dae",
        Some(b'{' | b'g') => "shape.gltf",
        Some(b'#' | b'm' | b'v') => "shape.obj",
        _ => "shape.stl",
    };
    match Mesh::from_disk(&stiction_fuzz::disk(input, &[name, "other"]), name.as_ref(), &[1.0, -2.0, 3.0].into()) {
        Ok(mesh) => {
            assert!(!mesh.triangles.is_empty());
            assert!(mesh.triangles.as_flattened().iter().all(|&index| (index as usize) < mesh.vertices.len()));
            assert!(mesh.vertices.iter().flatten().all(|value| value.is_finite()));
        }
        Err(error) => assert!(error.to_string().starts_with(name), "{error}"),
    }
});
