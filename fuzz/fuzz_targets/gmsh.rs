//! A Gmsh file.
#![no_main]

use stiction_urdf::VolumeMesh;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match VolumeMesh::from_gmsh(input, "solid.msh".as_ref()) {
        Ok(mesh) => {
            assert!(!mesh.elements.is_empty());
            assert!(mesh.elements.as_flattened().iter().all(|&index| (index as usize) < mesh.nodes.len()));
            assert!(mesh.nodes.iter().flatten().all(|value| value.is_finite()));
        }
        Err(error) => assert!(error.to_string().starts_with("solid.msh"), "{error}"),
    }
});
