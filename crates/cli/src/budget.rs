//! The value of `--budget-ms`.

use std::time::Duration;

pub(crate) fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let milliseconds: f64 =
        text.parse().ok().filter(|&value| value > 0.0).ok_or("it must be a positive number of milliseconds")?;
    Ok(Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or(Duration::MAX))
}
