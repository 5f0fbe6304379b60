//! A URDF or xacro file, with a file to include, a YAML file and a mesh.
#![no_main]

use stiction_urdf::{Description, ReadOptions};

const FILES: [&str; 4] = ["robot.urdf", "part.xacro", "values.yaml", "shape.obj"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut options = ReadOptions::default();
    options.disk = stiction_fuzz::disk(input, &FILES);
    match Description::from_file(FILES[0], &options) {
        Ok(robot) => {
            assert_eq!(robot.links.len(), robot.joints.len() + 1);
            for (index, joint) in robot.joints.iter().enumerate() {
                assert!(joint.parent <= index && (joint.axis.norm() - 1.0).abs() < 1e-9, "{joint:?}");
                assert!(joint.origin.to_homogeneous().iter().all(|value| value.is_finite()), "{joint:?}");
                let mut numbers = joint.mimic.iter().flat_map(|mimic| [mimic.multiplier, mimic.offset]);
                assert!(numbers.all(f64::is_finite), "{joint:?}");
            }
            for link in &robot.links {
                assert!(link.inertial.inertia.iter().all(|value| value.is_finite()), "{link:?}");
            }
        }
        Err(error) => assert!(FILES.iter().any(|file| error.to_string().starts_with(file)), "{error}"),
    }
});
