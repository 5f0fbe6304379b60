//! Internal to Stiction, with no stable API: use the crate `stiction`.
//!
//! The chain rule, in reverse. Each value here has a *slot* for its change, and arithmetic on such values writes on the
//! thread's *tape* how the result's change follows from its operands'. A sweep back over the tape then carries
//! cotangents from any results to all inputs. A constant has no slot, and costs no entry.
//!
//! An entry covers a whole vector, a rotation's change is a rotation vector, and whatever has a closed-form derivative is
//! one [`Function`]. That keeps a robot's step to about a thousand entries.
//!
//! ```
//! use stiction_tape::{Adjoints, Inputs};
//!
//! stiction_tape::clear();
//! let inputs = Inputs::new(2);
//! let (x, y) = (inputs.scalar(0, 3.0), inputs.scalar(1, 4.0));
//! let length = (x * x + y * y).sqrt();
//!
//! let mut adjoints = Adjoints::<1>::default();
//! adjoints.reset();
//! adjoints.add(length, 0, 1.0);
//! adjoints.sweep();
//! assert!((adjoints.of(&inputs, 0)[0] - 0.6).abs() < 1e-15);
//! ```

mod flags;
mod numbers;
mod rotation;
mod scalar;
mod sweep;
mod tape;
mod triple;

pub use flags::DerivativeFlags;
pub use numbers::{Scalar, Triple};
pub use rotation::{Frame, Rotation};
pub use scalar::Sum;
pub use sweep::Adjoints;
pub use tape::constrained::{Constrained, Grip};
pub use tape::{Function, Inputs, call, clear};

type Vector = nalgebra::Vector3<f64>;
