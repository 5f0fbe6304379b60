//! The bounds at which a step is divided, solved again or corrected. Those of one algorithm's own convergence stand beside it.

/// A sub-step may turn a link, or a body that is held or touched, by this much (rad).
pub(super) const MOST_TURN: f64 = 0.1;
/// A robot of servos may turn this many times as far.
pub(super) const SERVO_ALLOWANCE: f64 = 2.5;
/// A round body may spin about its axis by this much. That moves no surface, but it sets how fast the body nutates.
pub(super) const MOST_SPIN: f64 = 0.7;
/// A wheel's centre of mass may lie this far off its axis, as a share of its radius of gyration, squared.
pub(super) const IMBALANCE: f64 = 0.01;
/// The uneven part of a rotor's inertia that may be ignored, as a share of its own and its carrier's.
pub(super) const UNEVENNESS: f64 = 0.02;
/// An inertia is a sphere's if it differs from one by less than this share of its trace.
pub(super) const SPHERICAL: f64 = 1e-3;
/// Energy that nothing paid for may be this share of an island's kinetic energy, or of that which it would have at this speed (m/s).
pub(super) const ENERGY_SHARE: f64 = 0.03;
pub(super) const SLOW: f64 = 0.05;
/// What a robot's [bend](crate::step::coriolis::Measured::bend) should keep to, and what it must. A linkage that passes close
/// to a toggle exceeds the first for a moment in any sub-step.
pub(super) const BENDS: [f64; 2] = [0.1, 0.4];
/// The bound (rad) on how far a flexible body turns, whose nodes move along chords.
pub(super) const MOST_FLEXIBLE_TURN: f64 = 0.2;
/// The bound (rad) on how far a contact's normal turns along a concave shape.
pub(super) const MOST_PATH_TURN: f64 = 0.2;
/// How far (rad) closures should turn an island's motion, in the norm of its energy, and how far they may. A rope that
/// snaps taut passes the first in any sub-step, and the error is a quarter of the angle's square.
pub(super) const LOOP_TURNS: [f64; 2] = [0.1, 0.3];
/// Contacts that were measured along a long stride through a tight fit can contradict each other. Loosening them should
/// add no more overlap (m) than this.
pub(super) const JAMMED_SINKING: f64 = 5e-6;
/// The bound on a link's [wagging](turning::wagging) times s. It is unstable from 2.
pub(super) const MOST_WAG: f64 = 1.0;
/// Tension may grow within a step, so only this many times as much fails it.
pub(super) const WAG_MARGIN: f64 = 1.5;
/// The turn (rad) in a step from which the forces are corrected. Motors' dampers absorb an error below the first, and
/// computed torque relies on M (u − v)/h + c(q, v) being exactly what they gave. Contacts absorb one below the second.
pub(super) const DRIVEN_TURN: f64 = 0.06;
pub(super) const SUPPORTED_TURN: f64 = 0.005;
pub(super) const FREE_TURN: f64 = 1e-4;
/// A closure is solved again if its bend was guessed worse than this (m or rad). That is for a whole step; bends, and so
/// this, go with the square of the length.
pub(super) const BEND_TOLERANCE: f64 = 3e-7;
/// A step is solved again if its spin leaves a strain unforeseen whose energy would be a thousandth of the spin's own, which is
/// this share of the angle that it turns while sound crosses the body; but within these bounds.
pub(super) const UNFORESEEN_SHARE: f64 = 0.02;
pub(super) const UNFORESEEN_STRAIN: [f64; 2] = [1e-7, 1e-3];
/// A heap is solved further while a contact sinks by more than the first share of its thinner shape's thickness, to more than the
/// second in all. No leeway is more than the first.
pub(super) const SINKING: [f64; 2] = [0.01, 0.025];
/// The most overlap (m) that the passes let stand, and the highest speed (m/s) at which an exact solve takes that up.
pub(super) const TOLERATED: f64 = 5e-5;
pub(super) const TAKE_UP_SPEED: f64 = 2.5e-3;
/// The last of it goes at once, at up to this speed (m/s). A long tail of tiny pushes would keep redundant contacts slipping.
pub(super) const FINISHING_SPEED: f64 = 1e-4;
/// Such pushes may add this share to the kinetic energy that an island would have without its constraints.
pub(super) const LAUNCH_SHARE: f64 = 1e-3;
/// Gaps that contradict each other are widened until each has this much play (m).
pub(super) const CLEARANCE: f64 = 5e-6;
/// A jammed contact is excused this much (m) of what its curve asks for.
pub(crate) const EXCUSED: f64 = 5e-5;
/// The share of an error in position that one sub-step undoes through a bias.
pub(super) const RECOVERY: f64 = 0.2;
/// The highest speed of any recovery, in m/s and in rad/s, so that it launches nothing.
pub(super) const RECOVERY_SPEED: f64 = 0.05;
pub(super) const RECOVERY_SPIN: f64 = 0.5;
/// The last of an excess over a limit goes at once, at up to this share of that speed. A step is then smooth across the limit.
pub(super) const FINISHING_SHARE: f64 = 0.02;
/// An effort limit is in play if the last effort was over this share of it, or the law exceeds it at the present velocity.
pub(super) const EFFORT_SHARE: f64 = 0.7;
/// A smaller error in position (m or rad) is the solver's own, and undoing it is not reported.
pub(super) const NOISE: f64 = 1e-7;
/// A limit is in play once the expected motion comes this close to it, in rad and in m.
pub(super) const LIMIT_ANGLE: f64 = 0.01;
pub(super) const LIMIT_DISTANCE: f64 = 0.001;
/// That motion is this many sub-steps at the present velocity.
pub(super) const LIMIT_LOOKAHEAD: f64 = 1.5;
/// A speed limit is in play above this share of it.
pub(super) const SPEED_SHARE: f64 = 0.95;
/// A spring is explicit up to τ s k/μ = this, which is 12 Hz at 1/240 s. The limit of stability is 4, so many can act on one body.
pub(super) const EXPLICIT_STIFFNESS: f64 = 0.1;
/// The least share of a spring that is implicit, so that it always makes a row.
pub(super) const LEAST_IMPLICIT: f64 = 1e-5;
/// A speed (m/s or rad/s) that only a runaway reaches.
pub(super) const RUNAWAY: f64 = 1e6;
