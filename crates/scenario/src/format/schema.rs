//! The format as a JSON Schema, derived from the tables that read it. Their doc comments are its descriptions.

use super::body::{ALTERNATIVES, BodyTable};
use super::control::CartesianTable;
use super::robot::RobotTable;
use super::world::World;
use crate::document::{Entries, Outline};
use schemars::JsonSchema;
use schemars::r#gen::{SchemaGenerator, SchemaSettings};
use schemars::schema::Schema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::LazyLock;

/// A `T` that is not read with the rest of its table: but before it, or one copy at a time, or by its form.
pub(super) struct Later<T>(PhantomData<T>);

/// A value that has one of two forms.
pub(super) struct Either<A, B>(PhantomData<(A, B)>);

impl<T> Default for Later<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<'de, T> Deserialize<'de> for Later<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self::default())
    }
}

/// Describes a type where it is used, without a definition of its own.
macro_rules! described_as {
    ($kind:ident $(<$($parameter:ident),*>)?, |$generator:ident| $schema:expr) => {
        impl$(<$($parameter: JsonSchema),*>)? JsonSchema for $kind$(<$($parameter),*>)? {
            fn is_referenceable() -> bool {
                false
            }

            fn schema_name() -> String {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

described_as!(Later<T>, |generator| generator.subschema_for::<T>());
described_as!(Either<A, B>, |generator| {
    literal(json!({ "anyOf": [generator.subschema_for::<A>(), generator.subschema_for::<B>()] }))
});
described_as!(Entries, |generator| generator.subschema_for::<PerJoint>());

/// One number for all joints, except mimic and floating ones; or a table by joint name.
#[derive(JsonSchema)]
struct PerJoint(Either<f64, BTreeMap<String, f64>>);

pub(super) fn literal(schema: Value) -> Schema {
    serde_json::from_value(schema).expect("a literal is a schema")
}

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
