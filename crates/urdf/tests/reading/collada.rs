//! All that changes a COLLADA shape is read, refused or reported.

use super::meshes::{assert_solid, collada, read};
use super::*;

const ARRAY: &str = "<float_array count=\"12\">0 0 0 1 0 0 0 1 0 0 0 1</float_array>";
const INSTANCE: &str = "<instance_geometry url='#g'/>";

/// The corner of a cube of 0.5 m.
fn edited(changes: &[(&str, &str)]) -> Result<Mesh, Error> {
    let text = changes.iter().fold(collada(&format!("<node>{INSTANCE}</node>")), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    });
    read("a.dae", text)
}

#[track_caller]
fn assert_unchanged(changes: &[(&str, &str)], warning: Option<&str>) {
    let mesh = edited(changes).unwrap();
    assert_solid(&mesh, [0.0; 3], [0.5; 3], 0.125 / 6.0);
    assert_eq!(mesh.warnings.len(), warning.iter().len(), "{changes:?}: {:?}", mesh.warnings);
    warning.into_iter().for_each(|words| assert_mentions(&mesh.warnings[0], &["a.dae", words]));
}

fn source(numbers: &str, stride: usize, parameters: &[&str]) -> String {
    let parameters: String = parameters.iter().map(|name| format!("<param {name}/>")).collect();
    format!("<float_array>{numbers}</float_array><accessor stride='{stride}'>{parameters}</accessor>")
}

#[test]
fn a_parameter_with_no_name_is_skipped() {
    let [x, y, z, gap] = ["name='X' type='float'", "name='Y' type='float'", "name='Z' type='float'", "type='float'"];
    for source in [
        source("9 0 0 0 9 1 0 0 9 0 1 0 9 0 0 1", 4, &[gap, x, y, z]),
        source("0 9 0 0 1 9 0 0 0 9 1 0 0 9 0 1", 4, &[x, gap, y, z]),
        source("9 9 0 0 0 9 9 1 0 0 9 9 0 1 0 9 9 0 0 1", 5, &["type='float2'", "name='P' type='float3'"]),
        source("0 0 0 1 0 0 0 1 0 0 0 1", 3, &[gap; 3]),
    ] {
        assert_unchanged(&[(ARRAY, &source)], None);
    }
    for (source, words) in [(source("0", 3, &[x, gap, z]), "3 named"), (source("0", 3, &[gap, x, y, z]), "stride")] {
        assert_mentions(&edited(&[(ARRAY, &source)]).unwrap_err().to_string(), &["a.dae:5", words]);
    }
}

#[test]
fn an_address_is_a_uri_and_means_the_nearest_id() {
    for (id, address) in [("my part", "my%20part"), ("my part", "my part"), ("a%20b", "a%20b"), ("é", "%C3%A9")] {
        for (old_id, old_address) in [("\"g\"", "'#g'"), ("\"s\"", "\"#s\""), ("\"v\"", "\"#v\"")] {
            assert_unchanged(&[(old_id, &format!("'{id}'")), (old_address, &format!("'#{address}'"))], None);
        }
    }
    let other = "<geometry><mesh><source id='t'><float_array id='all'>0 0 0 2 0 0 0 2 0 0 0 2</float_array></source>\
        <vertices id='v'><input semantic='POSITION' source='#t'/></vertices></mesh></geometry><geometry id";
    assert_unchanged(&[("<geometry id", other)], None);
    let borrowed = edited(&[("<geometry id", other), (ARRAY, "<accessor source='#all' stride='3'/>")]).unwrap();
    assert_solid(&borrowed, [0.0; 3], [1.0; 3], 1.0 / 6.0);
}

#[test]
fn what_is_left_out_of_the_shape_gets_a_warning() {
    let controlled = |controllers: &str| format!("<instance_controller url='#c'/>{controllers}");
    for (from, to, words) in [
        ("</mesh>", "<lines count='1'><p>0 1</p></lines></mesh>".into(), "lines"),
        ("</mesh>", "<triangles count='0'><p>0 1 2</p></triangles></mesh>".into(), "beyond the faces"),
        ("9 3</p>", "9 3 9 0</p>".into(), "beyond the faces"),
        ("<mesh>", "<asset><unit meter='2'/></asset><mesh>".into(), "<unit>"),
        ("</visual_scene>", "</visual_scene><visual_scene/>".into(), "which of its scenes"),
        (INSTANCE, controlled("<controller id='c'><morph source='#g'/></controller>"), "morph"),
        (INSTANCE, controlled("<controller id='c'><skin source='#g'/></controller>"), "bind pose"),
    ] {
        assert_unchanged(&[(from, &to)], Some(words));
    }
    let both =
        "<controller id='c'><skin source='#m'/></controller><controller id='m'><morph source='#g'/></controller>";
    assert_eq!(edited(&[(INSTANCE, &controlled(both))]).unwrap().warnings.len(), 2);
    for inside in [
        "<controller id='c'><skin source='#g'><bind_shape_matrix>2 0 0</bind_shape_matrix></skin></controller>",
        "<skew>45 0 1 0 1 0 0</skew><controller id='c'><skin source='#g'/></controller>",
    ] {
        assert!(edited(&[(INSTANCE, &controlled(inside))]).is_err(), "{inside}");
    }
}
