//! Every limit on robot, mesh, Gmsh and FCLIB files, with its reason. Each lies well above real use.

/// How many of something a file may have.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The largest count that is accepted.
    pub most: usize,
    /// What is counted, in the plural.
    what: &'static str,
}

impl Limit {
    const fn new(most: usize, what: &'static str) -> Self {
        Self { most, what }
    }

    /// The refusal gives the count and the limit. Counting may stop as soon as the limit is passed.
    pub fn check(self, count: usize) -> Result<(), String> {
        if count <= self.most { Ok(()) } else { Err(self.refusal(count)) }
    }

    #[cold]
    fn refusal(self, count: usize) -> String {
        format!("reaches {count} {}, but the limit is {}", self.what, self.most)
    }
}

/// Of any file, since it is held in memory whole.
pub const FILE_BYTES: Limit = Limit::new(1 << 30, "bytes");
/// The size of any length, mass or angle. Products of ten such numbers are still finite.
pub const LARGEST_NUMBER: f64 = 1e30;
/// Of XML elements, a scene's nodes and xacro's values, which are all walked by recursion.
pub const NESTING: Limit = Limit::new(200, "levels of nesting");

/// In an XML file; each takes some 200 bytes of memory.
pub const XML_ELEMENTS: Limit = Limit::new(2_000_000, "elements");
/// The parser compares every two attributes of an element.
pub const XML_ATTRIBUTES: Limit = Limit::new(1000, "attributes on one element");
/// Values are compared and copied many times.
pub const XML_ATTRIBUTE_BYTES: Limit = Limit::new(1 << 16, "bytes in one name or value");
/// The parser copies them all into each element that declares one.
pub const XML_PREFIXES: Limit = Limit::new(100, "namespace prefixes");
/// Entities that repeat each other grow exponentially.
pub const XML_ENTITY_BYTES: Limit = Limit::new(1 << 24, "bytes of expanded entities");

/// Of a URDF, xacro or YAML file, and of what xacro expands to. A humanoid has 50 kB.
pub const ROBOT_BYTES: Limit = Limit::new(1 << 25, "bytes of robot text");
/// A link's name is repeated in each message about it. Linux allows no longer path.
pub const NAME_BYTES: Limit = Limit::new(4096, "bytes in one name");
/// A humanoid has about 100.
pub const LINKS: Limit = Limit::new(10_000, "links");
/// Of an MJCF file, with every replica counted. Each may become a robot of its own.
pub const MJCF_BODIES: Limit = Limit::new(if cfg!(fuzzing) { 200 } else { 50_000 }, "bodies");
/// The elements of an MJCF file, each as often as an include, a class, a replica or a keyframe repeats it. One takes about a microsecond.
pub const MJCF_WORK: Limit = Limit::new(if cfg!(fuzzing) { 5000 } else { 500_000 }, "elements, with their copies");
/// A tree has one less than it has links.
pub const JOINTS: Limit = Limit::new(LINKS.most, "joints");
/// The mass matrix of a chain is dense, and factoring it takes the cube of its length.
pub const CHAIN_JOINTS: Limit = Limit::new(1000, "joints in one chain");
/// `stiction inspect --json` prints the whole mass matrix, which grows with the square.
pub const PRINTED_JOINTS: Limit = Limit::new(2000, "moving joints in a printed mass matrix");
/// Each follower walks its whole chain of leaders.
pub const MIMIC_JOINTS: Limit = Limit::new(100, "joints that mimic each other in one chain");
/// A mesh has a shape for each of its colours, in every link that shows it.
pub const ROBOT_SHAPES: Limit = Limit::new(1_000_000, "shapes");
/// Each scale of a mesh is a copy, and so is its use for collisions.
pub const ROBOT_TRIANGLES: Limit = Limit::new(20_000_000, "triangles in all its meshes");
/// Of a surface in a robot file. Gazebo's files write 100,000 or more for "never slips", which is harmless there, since
/// the smaller of two surfaces' counts. Here their geometric mean does. Bullet stops at the same value.
pub const LARGEST_FRICTION: f64 = 10.0;
/// The folders at the end of a path from another machine that are tried here, each in some tens of places.
pub const FOREIGN_FOLDERS: usize = 8;
/// Past this the rest are left out, and a last warning says so.
pub const WARNING_BYTES: usize = 1 << 22;

/// Counts elements and expressions. A chain that a recursive macro builds takes two or three for each link.
pub const XACRO_DEPTH: Limit = Limit::new(3000, "nested calls");
/// Bounds time and memory together: a unit is about 10 bytes or 30 ns. A link takes about 1,000.
pub const XACRO_WORK: Limit = Limit::new(50_000_000, "units of work");
/// Counts the letters and the entries of a value and of all that is inside it, as often as each appears.
pub const XACRO_ITEMS: Limit = Limit::new(1 << 20, "items in one value");
/// Bounds the depth of an expression's tree, which is built, evaluated and dropped by recursion.
pub const XACRO_TOKENS: Limit = Limit::new(2000, "tokens in one expression");
/// A file may include itself under a condition, but not without end.
pub const XACRO_SELF_INCLUDES: Limit = Limit::new(8, "copies of one file inside each other");
/// Each multiplies the folders that are searched.
pub const XACRO_WILDCARD_LEVELS: Limit = Limit::new(3, "levels of wildcards");

/// In one mesh file, with every instance counted. Each takes some 150 bytes while it is read.
pub const TRIANGLES: Limit = Limit::new(5_000_000, "triangles");
/// As many as those triangles can use.
pub const VERTICES: Limit = Limit::new(3 * TRIANGLES.most, "vertices");
/// With every instance counted: nodes can repeat each other, so a small file could ask for any number.
pub const SCENE_NODES: Limit = Limit::new(100_000, "nodes in its scene");
/// In a glTF file's text; each takes some 100 bytes of memory.
pub const JSON_VALUES: Limit = Limit::new(5_000_000, "values");
/// The JSON parser's own.
pub const JSON_NESTING: Limit = Limit::new(127, "levels of nesting");
/// What instances, material files and concave faces cost, beyond a few passes over the file. A unit is a byte that is
/// read again: about 5 ns.
pub const MESH_WORK: Limit = Limit::new(500_000_000, "units of work");

/// A flexible body of a hundredth of this is already slow to step.
pub const GMSH_NODES: Limit = Limit::new(5_000_000, "nodes");
/// Likewise.
pub const GMSH_TETRAHEDRA: Limit = Limit::new(5_000_000, "tetrahedra");

/// The length of q, f, w, μ or r: a million contacts.
pub const FCLIB_VECTOR: Limit = Limit::new(3_000_000, "entries");
/// Of each of a matrix's arrays. An entry takes some 80 bytes while it is read.
pub const FCLIB_MATRIX: Limit = Limit::new(50_000_000, "entries");
/// No dataset or chunk is believed to hold more bytes than this many times the file's. Deflate reaches 1,032.
pub const FCLIB_COMPRESSION: u64 = 1100;
/// To list one group or to read one dataset. A sound file needs one, or a few if its chunks are tiny.
pub const FCLIB_PASSES: Limit = Limit::new(16, "passes over the file");
/// A longer title or description is left out.
pub const FCLIB_TEXT_BYTES: u64 = 1 << 20;

/// No graphics card takes more.
pub const TEXTURE_SIDE: Limit = Limit::new(16_384, "pixels along a side");
/// Of one texture. A pixel takes four bytes, with its smaller copies.
pub const TEXTURE_PIXELS: Limit = Limit::new(if cfg!(fuzzing) { 1 << 16 } else { 1 << 26 }, "pixels");
/// Of all the textures of a model.
pub const ALL_TEXTURE_PIXELS: Limit = Limit::new(1 << 29, "pixels of textures");
