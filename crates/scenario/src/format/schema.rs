//! The format as a JSON Schema, derived from the tables that read it. Their doc comments are its descriptions.

use super::body::{ALTERNATIVES, BodyTable};
use super::control::CartesianTable;
use super::robot::RobotTable;
use super::world::World;
use crate::document::Outline;
use schemars::JsonSchema;
use schemars::r#gen::SchemaSettings;
use serde_json::{Value, json};
use std::sync::LazyLock;

/// Lets a string, which is an expression, stand for any number. Drops the defaults that only say "nothing".
fn amend(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(amend),
        Value::Object(schema) => {
            schema.values_mut().for_each(amend);
            schema.retain(|key, value| key != "default" || !(value.is_null() || *value == json!([])));
            if let Some(kind) = schema.get_mut("type").filter(|kind| **kind == "number" || **kind == "integer") {
                *kind = json!([kind, "string"]);
                schema.shift_remove("format");
            }
        }
        _ => {}
    }
}

/// Draft 7 is the one that every editor reads.
pub(crate) static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|settings| settings.option_add_null_type = false);
    let mut schema = json!(settings.into_generator().into_root_schema_for::<World>());
    schema["definitions"][BodyTable::schema_name()]["allOf"] =
        ALTERNATIVES.iter().map(|keys| json!({ "not": { "required": keys } })).collect();
    schema["definitions"][CartesianTable::schema_name()]["anyOf"] =
        json!([{ "required": ["link"] }, { "required": ["links"] }]);
    schema["definitions"][RobotTable::schema_name()]["oneOf"] =
        json!([{ "required": ["urdf"] }, { "required": ["mjcf"] }]);
    amend(&mut schema);
    schema
});

pub(crate) fn outline() -> Outline<'static> {
    Outline::new(&SCHEMA)
}
