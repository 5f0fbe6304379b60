//! Vendors' own files, which are not in the repository.

use super::*;

#[test]
#[ignore = "needs the folder of test data in STICTION_DATA"]
fn every_vendor_robot_loads_with_its_mass_and_few_warnings() {
    let data = PathBuf::from(std::env::var_os("STICTION_DATA").expect("STICTION_DATA names the folder of test data"));
    let files = data.join("dynamics").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "json")) {
        let reference: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let robot =
            Description::from_file(data.join(reference["urdf"].as_str().unwrap()), &Default::default()).unwrap();
        assert!((robot.mass() - reference["total_mass"].as_f64().unwrap()).abs() < 1e-9, "{}", file.display());
        assert!(robot.warnings.len() <= 6, "{:?}", robot.warnings);
        count += 1;
    }
    assert!(count > 0);
}
