//! The values of attributes, however they were typed.

use crate::error::suggestion;
use crate::schema::{JOINT_TYPES, Value};
use nalgebra::{Quaternion, Rotation3, UnitQuaternion, Vector3};
use stiction_input::limits::{LARGEST_NUMBER, NAME_BYTES};

/// Whether a number is finite, and small enough to compute with.
pub(crate) fn is_usable(number: &f64) -> bool {
    number.abs() <= LARGEST_NUMBER
}

/// Numbers between spaces, or with a comma between every two. A mixture of the two is refused, since
/// its commas may be decimal ones.
pub(crate) fn numbers(text: &str) -> Option<Vec<f64>> {
    let text = text.replace('\u{2212}', "-");
    if text.contains(',') {
        text.split(',').map(|word| word.trim().parse().ok()).collect()
    } else {
        text.split_whitespace().map(|word| word.parse().ok()).collect()
    }
}

pub(crate) fn spell(numbers: &[f64]) -> String {
    numbers.iter().map(|number| format!("{number:e}")).collect::<Vec<_>>().join(" ")
}

/// The text without the slips that Bullet reads past, if it has any: a dot after the end of a number, and numbers
/// after the three of a vector. With commas, more numbers may be decimals, so they stay.
pub(crate) fn without_slips(written: &str, kind: Value) -> Option<String> {
    if matches!(kind, Value::Text | Value::JointType) || written.contains(',') {
        return None;
    }
    let words: Vec<&str> = written.split_whitespace().collect();
    let mut kept: Vec<&str> =
        words.iter().map(|&word| if numbers(word).is_some() { word } else { word.trim_end_matches('.') }).collect();
    let are_numbers = kept.iter().all(|word| numbers(word).is_some_and(|numbers| numbers.len() == 1));
    if matches!(kind, Value::Numbers(3) | Value::Sizes(3) | Value::Scale) {
        kept.truncate(3);
    }
    (are_numbers && kept != words).then(|| kept.join(" "))
}

/// The value in the one spelling that urdf-rs reads, or what it must be instead.
pub(crate) fn tidy(written: &str, kind: Value) -> Result<String, String> {
    let count = match kind {
        Value::Text => {
            NAME_BYTES.check(written.len()).map_err(|excess| format!("shorter: it {excess}"))?;
            return Ok(written.trim().into());
        }
        Value::JointType => {
            let name = written.trim().to_lowercase();
            let types = JOINT_TYPES.iter().copied();
            let refusal = || format!("one of {}{}", JOINT_TYPES.join(", "), suggestion(&name, types));
            return if JOINT_TYPES.contains(&name.as_str()) { Ok(name) } else { Err(refusal()) };
        }
        Value::Numbers(count) | Value::Sizes(count) => count,
        Value::Bound => 1,
        Value::Scale => 3,
        Value::Color => 4,
    };
    let mut numbers = numbers(written).unwrap_or_default();
    match (kind, &numbers[..]) {
        (Value::Scale, &[factor]) => numbers = vec![factor; 3],
        (Value::Color, [_, _, _]) => numbers.push(1.0),
        _ => {}
    }
    let valid = |number: &f64| number.is_finite() || (kind == Value::Bound && number.is_infinite());
    if numbers.len() != count || !numbers.iter().all(valid) {
        let need = if count == 1 { "a finite number".into() } else { format!("{count} finite numbers") };
        return Err(need + if written.contains(',') { ", with a point for decimals" } else { "" });
    }
    match kind {
        _ if kind != Value::Bound && !numbers.iter().all(is_usable) => {
            Err(format!("no larger than {LARGEST_NUMBER:e}"))
        }
        Value::Sizes(_) | Value::Color if numbers.iter().any(|&number| number < 0.0) => Err("zero or more".into()),
        Value::Color => {
            // Some exporters count to 255.
            let bytes = numbers[..3].iter().any(|&channel| channel >= 2.0);
            let scaled = |(index, &channel): (usize, &f64)| {
                (if bytes && (index < 3 || channel > 1.0) { channel / 255.0 } else { channel }).min(1.0)
            };
            Ok(spell(&numbers.iter().enumerate().map(scaled).collect::<Vec<_>>()))
        }
        _ => Ok(spell(&numbers)),
    }
}

/// The rotation of a quaternion written `x y z w`, of any length but zero.
pub(crate) fn quaternion(text: &str) -> Option<Rotation3<f64>> {
    let [x, y, z, w] = numbers(text).filter(|numbers| numbers.iter().all(|x| x.is_finite()))?.try_into().ok()?;
    // The squares of a very short or long one would lose their digits, or overflow.
    let quaternion = Quaternion::new(w, x, y, z);
    let largest = Some(quaternion.coords.amax()).filter(|&largest| largest > 0.0)?;
    Some(UnitQuaternion::new_normalize(quaternion / largest).to_rotation_matrix())
}

/// Roll and pitch are taken from what the yaw leaves, which stays exact at a pitch of ±90°.
pub(crate) fn roll_pitch_yaw(rotation: &Rotation3<f64>) -> [f64; 3] {
    let yaw = rotation[(1, 0)].atan2(rotation[(0, 0)]);
    let rest = Rotation3::from_axis_angle(&Vector3::z_axis(), -yaw) * rotation;
    [(-rest[(1, 2)]).atan2(rest[(1, 1)]), (-rest[(2, 0)]).atan2(rest[(0, 0)]), yaw]
}
