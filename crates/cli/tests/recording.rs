//! A recording, read back.

use re_chunk::Chunk;
use re_log_encoding::DecoderApp;
use re_log_types::{LogMsg, StoreKind};
use std::process::Command;

struct Recording {
    data: Vec<Chunk>,
    blueprint: Vec<Chunk>,
}

impl Recording {
    fn of(arguments: &str, status: i32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_stiction"));
        let output =
            command.args(arguments.split(' ')).args(["--rrd", "out.rrd"]).current_dir(&folder).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        let (file, mut recording) = (
            std::fs::File::open(folder.path().join("out.rrd")).unwrap(),
            Self { data: Vec::new(), blueprint: Vec::new() },
        );
        for message in DecoderApp::decode_lazy(std::io::BufReader::new(file)) {
            if let LogMsg::ArrowMsg(store, message) = message.unwrap() {
                let chunks =
                    if store.kind() == StoreKind::Blueprint { &mut recording.blueprint } else { &mut recording.data };
                chunks.push(Chunk::from_arrow_msg(&message).unwrap());
            }
        }
        recording
    }

    fn chunks(&self, path: &str) -> impl Iterator<Item = &Chunk> {
        self.data.iter().filter(move |chunk| chunk.entity_path() == &path.into())
    }

    fn scalars(&self, path: &str) -> Vec<Vec<f64>> {
        self.chunks(path)
            .flat_map(|chunk| chunk.iter_slices::<f64>("Scalars:scalars".into()))
            .map(<[f64]>::to_vec)
            .collect()
    }

    fn vectors(&self, path: &str, component: &'static str) -> Vec<Vec<[f32; 3]>> {
        self.chunks(path).flat_map(|chunk| chunk.iter_slices::<[f32; 3]>(component.into())).map(<[_]>::to_vec).collect()
    }
}

#[test]
fn a_recording_holds_bodies_contacts_residuals_and_a_layout() {
    let recording = Recording::of("run panda-pick", 0);
    assert_eq!(recording.vectors("world/bodies/cube/shape0", "Boxes3D:half_sizes"), [[[0.02; 3]]]);
    let path = recording.vectors("world/bodies/cube", "Transform3D:translation");
    assert_eq!((path.len(), path[0][0]), (7 * 60 + 1, [0.5, -0.2, 0.02]));
    assert!((path[420][0][1] - 0.2).abs() < 0.003 && (path[420][0][2] - 0.08).abs() < 1e-5);
    assert_eq!(recording.vectors("world/robots/arm/panda_hand", "Transform3D:translation").len(), path.len());

    // At the end, each cube sticks on three or four of its corners, which all push upwards.
    let mut heights: Vec<f32> =
        recording.vectors("world/contacts/stick", "Points3D:positions")[420].iter().map(|point| point[2]).collect();
    heights.sort_by(f32::total_cmp);
    assert!(
        (6..=8).contains(&heights.len()) && heights[2].abs() < 1e-6 && (heights[heights.len() - 3] - 0.06).abs() < 1e-6,
        "{heights:?}"
    );
    let arrows = &recording.vectors("world/contacts/forces", "Arrows3D:vectors")[420];
    assert!(arrows.len() == heights.len() && arrows.iter().all(|arrow| arrow[2] > 0.0));

    let residuals = recording.scalars("plots/residual");
    assert!(residuals.len() == 7 * 240 && residuals.iter().filter(|row| row[0] > -6.0).count() < 10);
    for plot in ["iterations", "step_time", "contacts", "penetration", "energy/total", "energy/kinetic"] {
        assert_eq!(recording.scalars(&format!("plots/{plot}")).len(), residuals.len(), "{plot}");
    }
    let [position, target] =
        ["position", "target"].map(|name| recording.scalars(&format!("joints/first/arm/{name}")).pop().unwrap());
    assert!(
        position.len() == 9 && position.iter().zip(&target).all(|(position, target)| (position - target).abs() < 1e-3)
    );
    assert!(recording.blueprint.iter().any(|chunk| chunk.entity_path().to_string().ends_with("EyeControls3D")));
}

#[test]
fn a_run_that_diverges_keeps_its_recording() {
    let recording = Recording::of("run incline --set body.ball.force=[0,0,1.9e7]", 1);
    assert_eq!(recording.scalars("plots/residual").len(), 12);
    assert_eq!(recording.vectors("world/bodies/ball", "Transform3D:translation").len(), 4);
}
