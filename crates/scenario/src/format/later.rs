//! Values that the tables do not read themselves, but that the schema describes.

use crate::document::Entries;
use schemars::JsonSchema;
use schemars::r#gen::SchemaGenerator;
use schemars::schema::Schema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::marker::PhantomData;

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
