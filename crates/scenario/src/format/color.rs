//! The `color` key.

use schemars::JsonSchema;
use serde::Deserialize;

/// Red, green and blue, and perhaps opacity, each from 0 to 1.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<f64>")]
pub(super) struct Color(
    #[schemars(with = "Vec<f64>", length(min = 3, max = 4), inner(range(min = 0, max = 1)))] pub [f64; 4],
);

impl TryFrom<Vec<f64>> for Color {
    type Error = String;

    fn try_from(channels: Vec<f64>) -> Result<Self, String> {
        match channels[..] {
            [red, green, blue, ref rest @ ..]
                if rest.len() <= 1 && channels.iter().all(|value| (0.0..=1.0).contains(value)) =>
            {
                Ok(Self([red, green, blue, rest.first().copied().unwrap_or(1.0)]))
            }
            _ => Err(format!("expected three or four numbers from 0 to 1, not {channels:?}")),
        }
    }
}
