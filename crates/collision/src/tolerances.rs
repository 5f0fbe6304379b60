//! The lengths, angles and shares by which collision decides what touches, and what a step must be solved again for.
//! Those of one algorithm's own convergence stand beside it.

/// A contact exists once the expected motion brings two surfaces this close (m).
pub(crate) const MARGIN: f64 = 50e-6;
/// A path that cuts a shape by less than this (m) only grazes it, as on flush tiles.
pub(crate) const GRAZE: f64 = 10e-6;
/// Gaps within this (m) count as zero. Otherwise nanometres of solver error would decide which corner
/// of a flat pad takes the whole load, and a grasp would lose its hold against twisting.
pub(crate) const LEVEL: f64 = 1e-7;
/// The slope at which a gap comes to count beyond that.
pub(crate) const RAMP: f64 = 1.5;
/// The first band in which two meshes' fields are searched, as a share of the smaller one's radius.
pub(crate) const BAND: f64 = 0.01;
/// Two colliders are carried together if their turns differ by less than this share, and this angle (rad).
pub(crate) const CARRIED_SHARE: f64 = 0.2;
pub(crate) const CARRIED_TURN: f64 = 1e-5;
/// A path follows no curve of a smaller diameter (m), unless one of its shapes is smaller.
pub(crate) const SHARPEST_CURVE: f64 = 1e-3;
/// A pair is measured again once its surfaces may have moved this far (m) against each other.
pub(crate) const ROOM: f64 = 2e-6;
/// The depth (m) behind a face at which a feature is still believed, with no overlap and no turning.
pub(crate) const DEPTH_LIMIT: f64 = 1e-4;
/// A pair is followed from this turn (rad) in a step, or this share of its smaller shape slid along a concave one.
pub(crate) const LEAST_TURN: f64 = 1e-4;
pub(crate) const LEAST_SLIDE: f64 = 1e-3;
/// A joint bends a sphere's path, though its turn moves no surface. That counts from this length (m).
pub(crate) const LEAST_BEND: f64 = 1e-8;
/// The least cosine between a contact's normals at the start and the end; and the same for one that is new.
pub(crate) const SAME_SIDE: f64 = 0.8;
pub(crate) const SAME_FACE: f64 = 0.99;
/// Facets are so shallow that their bends must be right to this length (m), and this share of the slip and the bend.
pub(crate) const FACET_FLOOR: f64 = 0.5 * LEVEL;
pub(crate) const FACET_SHARE: f64 = 0.02;
/// The share of a stride that a path may cut before the pair is treated as an impact.
pub(crate) const TRUSTED_DEPTH: f64 = 0.25;
/// Solving a heap again moves its bodies by up to about this many times its leeway.
pub(crate) const DOUBT_PER_LEEWAY: f64 = 4.0;
/// Up to this turn (rad), a collider is taken to turn about one axis throughout the step.
pub(crate) const STRAIGHT_TURN: f64 = 0.02;
/// A gently curved hull keeps a ring of points within each of these heights (m) of its lowest, so that
/// rocking of any size meets one.
pub(crate) const BANDS: [f64; 4] = [f64::INFINITY, 10e-6, 1e-6, 0.1e-6];

/// Differences of gaps below this (m) are the narrow phase's rounding.
pub(crate) const AS_LOW: f64 = 1e-9;
/// A gap that shrinks by more than this (m) in a step is closing.
pub(crate) const CLOSING: f64 = 1e-8;
/// An overlap (m) that is too slight to be told from a curve.
pub(crate) const SLIGHT: f64 = 10.0 * LEVEL;

/// A step may add this overlap (m) before it is solved again, and a share of the pair's travel:
pub(crate) const ADDED_OVERLAP: f64 = 1e-6;
/// of convex shapes;
pub(crate) const CONVEX_TRAVEL: f64 = 0.02;
/// of concave ones;
pub(crate) const CONCAVE_TRAVEL: f64 = 0.01;
/// of concave ones that have used that up in earlier steps;
pub(crate) const PILED_TRAVEL: f64 = 0.001;
/// and of meshes, whose travel counts up to the length (m) that follows.
pub(crate) const MESH_TRAVEL: f64 = 0.002;
pub(crate) const MESH_TRAVEL_CAP: f64 = 1e-3;

/// A shape that is thinner than this (m) gets smaller tolerances on depth, down to this share of them.
pub(crate) const THIN: f64 = 4.0 * MARGIN;
pub(crate) const FINEST: f64 = 0.01;
/// A concave pair that starts deeper than this (m) is tangled; two meshes are if their features cross beyond the second.
pub(crate) const TANGLED: f64 = 2.0 * MARGIN;
pub(crate) const TANGLED_DEPTH: f64 = 3.0 * DEPTH_LIMIT;
/// Features are believed no deeper than this many times two meshes' thicknesses together, which is about a wall.
pub(crate) const WALL_PER_THICKNESS: f64 = 1.5;

/// A manifold is measured out to this many times the reach that is needed, so that the next pass can use it too: for a
/// convex pair at its start and at its end, and for a concave pair.
pub(crate) const CONVEX_REACH: f64 = 1.5;
pub(crate) const END_REACH: f64 = 2.0;
pub(crate) const CONCAVE_REACH: f64 = 1.25;

/// A point that carried load counts as this much (m) deeper when contacts are thinned out, and stays within this gap (m).
pub(crate) const LOADED_BONUS: f64 = 0.2 * MARGIN;
pub(crate) const LOADED_REACH: f64 = 10.0 * MARGIN;
/// The least cosine between the normals of a contact and of the one that it has drifted to.
pub(crate) const DRIFTED: f64 = 0.9;

/// Convex shapes may turn through each other from this turn (rad) in a step.
pub(crate) const WALKED_TURN: f64 = 0.1;
/// Conservative advancement ends once it would gain less than this share of a step.
pub(crate) const LEAST_ADVANCE: f64 = 0.01;
/// A nut is on its bolt's axis within this share of the major radius. This share of its screw motion still counts as travel.
pub(crate) const ON_AXIS: f64 = 0.25;
pub(crate) const LEAST_SCREW_TRAVEL: f64 = 0.1;
