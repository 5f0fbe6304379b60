"""Reading and changing one simulation, or many at once."""

import warnings
from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._cameras import Cameras
from ._derivatives import Derivatives
from ._dynamics import Dynamics
from ._model import Model
from ._names import Names, Selection
from ._queries import Queries
from ._types import Array

JointParameter: TypeAlias = Literal[
    "armature", "damping", "friction", "effort_limit", "velocity_limit", "stall_effort", "delay"
]


class Members(Dynamics, Queries, Cameras, Derivatives):
    """What a `Simulation`, a `Batch`, and the chosen members `batch[...]` have in common.

    Arrays have the axes `(members, names, numbers)`. A `Simulation` or `batch[3]` has no axis of members, and a single
    name gives no axis of names. Values to set may leave out leading axes, which repeats them. All values are checked
    before any is set. Arrays that are returned are copies.

    Its constructor is private: make a `Simulation` or a `Batch`, or index a batch.
    """

    @property
    def model(self) -> Model:
        """What is being simulated."""
        return self._model

    # The whole state

    def reset(self, *, keep_parameters: bool = False) -> None:
        """Returns to the model's initial state.

        With `keep_parameters`, masses, centres of mass, frictions, joint parameters, the places of fixtures, what is
        disabled, colours, the light and cameras' mounts stay as they are.
        """
        if keep_parameters:
            self._worlds.reset_keeping_parameters(self._chosen)
        else:
            self._worlds.restore(self._chosen, None)

    def reset_to_keyframe(self, name: str) -> None:
        """Resets, and takes on one of `Model.keyframe_names`."""
        self._worlds.reset_to_keyframe(self._chosen, self._model._keyframes.select(name).names[0])

    def restore(self, state: _native.State) -> None:
        """Returns to a snapshot, which must be of the same model."""
        self._worlds.restore(self._chosen, state)

    def unresolved_steps(self) -> NDArray[np.int64]:
        """How many steps were not resolved since the last `reset` or `restore`."""
        return self._worlds.unresolved_steps(self._chosen).astype(np.int64)

    def state_positions(self) -> Array:
        """All positions, laid out as `State.positions`."""
        return self._whole("positions")

    def state_velocities(self) -> Array:
        """All velocities, laid out as `State.velocities`."""
        return self._whole("velocities")

    def set_state(self, positions: ArrayLike, velocities: ArrayLike = 0.0) -> None:
        """The inverse of those two. The time, the drives and the parameters stay."""
        self._worlds.set_state(self._chosen, positions, velocities, False)

    def mujoco_state(self) -> tuple[Array, Array]:
        """`qpos` and `qvel`, in MuJoCo's order and conventions."""
        both, count = self._whole("mujoco_state"), self._model._native.mujoco_sizes[0]
        return both[..., :count], both[..., count:]

    def set_mujoco_state(self, qpos: ArrayLike, qvel: ArrayLike = 0.0) -> None:
        """The inverse of that. The time, the control and the parameters stay."""
        self._worlds.set_state(self._chosen, qpos, qvel, True)

    def mujoco_dynamics(self) -> dict[str, Array]:
        """The mass matrix `M`, `qfrc_bias`, `qfrc_passive` and `qfrc_actuator` at the present state and control."""
        rows = self._whole("mujoco_dynamics")
        forces = {f"qfrc_{name}": rows[..., row, :] for row, name in enumerate(["bias", "passive", "actuator"], -3)}
        return {"M": rows[..., :-3, :], **forces}

    def kinetic_energy(self) -> Array:
        """Of all bodies, links and rotors, in joules."""
        return self._whole("kinetic_energy")

    def potential_energy(self) -> Array:
        """Of springs and gravity, in joules, with zero at the world's origin."""
        return self._whole("potential_energy")

    # Actuators and tendons

    def set_control(self, values: ArrayLike) -> None:
        """A number for each of `actuator_names`. One beyond its `control_range` acts as that range's end."""
        self._worlds.set_control(self._chosen, values)

    def control(self) -> Array:
        """Each actuator's, as it was set."""
        return self._whole("control")

    def actuator_forces(self) -> Array:
        """Each actuator's in the last sub-step, before its gear."""
        return self._whole("actuator_forces")

    def tendon_lengths(self) -> Array:
        """One for each of `tendon_names`."""
        return self._whole("tendon_lengths")

    # Bodies

    def pose(self, bodies: Names | None = None) -> Array:
        """`x y z qx qy qz qw` in the world, with `qw` not negative."""
        return self._read("pose", self._bodies(bodies))

    def rotation(self, bodies: Names | None = None) -> Array:
        """The 3×3 matrix whose columns are a body's axes in the world."""
        return self._read("rotation", self._bodies(bodies))

    def velocity(self, bodies: Names | None = None) -> Array:
        """`vx vy vz wx wy wz` of a body's origin, in world axes."""
        return self._read("velocity", self._bodies(bodies))

    def contact_wrench(self, bodies: Names | None = None) -> Array:
        """The net contact force during the last step, and its torque about the body's origin, in world axes."""
        return self._read("contact_wrench", self._bodies(bodies))

    def contact_force(self, on: Names, against: Names) -> Array:
        """The net force that `against` put on `on` during the last step. A robot's name stands for all its links."""
        first, second = map(self._model._wholes.select, (on, against))
        return self._worlds.contact_force(self._chosen, first.indices, second.indices)

    def mass(self, bodies: Names) -> Array:
        """In kilograms."""
        return self._read("mass", self._bodies(bodies))

    def friction(self, bodies: Names) -> Array:
        """A body's own coefficient. A pair uses the geometric mean of its two."""
        return self._read("friction", self._bodies(bodies))

    def place(self, bodies: Names, pose: ArrayLike, velocity: ArrayLike = 0.0) -> None:
        """Moves bodies, or robots by their root links. `stiction.pose` makes a pose from angles.

        What is fixed can have no velocity. A prescribed body leaves its trajectory, and keeps that velocity. What is
        attached comes along. Their contacts and their sensors' readings are forgotten until the next step.
        """
        self._write("place", self._bodies(bodies), pose, velocity)

    def steer(self, bodies: Names, velocity: ArrayLike) -> None:
        """Takes prescribed bodies off their trajectories, and has them keep these velocities."""
        self._write("steer", self._bodies(bodies), velocity)

    def enabled(self, bodies: Names | None = None) -> NDArray[np.bool_]:
        """Whether they are in the world."""
        return self._read("enabled", self._bodies(bodies)) > 0

    def set_enabled(self, bodies: Names, enabled: ArrayLike) -> None:
        """A disabled body or robot stops where it is, and nothing touches or sees it."""
        self._write("enabled", self._bodies(bodies), enabled)

    def attach(self, body: Names, to: str) -> None:
        """Welds a body to another as they now stand, as a suction cup does. The two no longer collide."""
        self._write("attach", self._bodies(body), self._model._bodies.index(to))

    def set_connection_pose(self, closures: Names, pose: ArrayLike) -> None:
        """Has a closure hold its first body at a pose in the frame of its second, or in the world."""
        self._write("connection_pose", self._model._connections.select(closures), pose)

    def connection_gains(self, closures: Names) -> Array:
        """`(2, 3)`: a closure's or a spring's stiffness, damping and inertia, along the axes and about them."""
        return self._read("connection_gains", self._model._connections.select(closures))

    def set_connection_gains(self, closures: Names, gains: ArrayLike) -> None:
        """Changes those, for a spring or a damped closure."""
        self._write("connection_gains", self._model._connections.select(closures), gains)

    def detach(self, body: Names) -> None:
        """Undoes `attach`. It does nothing to a body that is not attached."""
        self._write("detach", self._bodies(body))

    def attachment(self, bodies: Names | None = None) -> NDArray[np.int64]:
        """What they are attached to, as places in `Model.body_names`, or −1."""
        return self._read("attachment", self._bodies(bodies)).astype(np.int64)

    def set_load(
        self, bodies: Names, force: ArrayLike = 0.0, torque: ArrayLike = 0.0, *, point: ArrayLike | None = None
    ) -> None:
        """Replaces the constant force and torque on free bodies or links, both in world axes.

        The force acts at `point` in the body's frame, or else at its centre of mass.
        """
        if point is None:
            self._write("load", self._bodies(bodies), force, torque)
        else:
            self._write("load_at", self._bodies(bodies), force, torque, point)

    def set_mass(self, bodies: Names, mass: ArrayLike) -> None:
        """Changes masses, and inertias in proportion. A pattern passes over the links that have none."""
        self._write("mass_if_any" if isinstance(bodies, str) and "*" in bodies else "mass", self._bodies(bodies), mass)

    def local_center_of_mass(self, bodies: Names) -> Array:
        """A body's or a link's own, in its own frame."""
        return self._read("local_center_of_mass", self._bodies(bodies))

    def set_center_of_mass(self, bodies: Names, point: ArrayLike) -> None:
        """Moves that, and leaves the body where it is. Its inertia about that centre stays."""
        self._write("center_of_mass", self._bodies(bodies), point)

    def set_friction(self, bodies: Names, friction: ArrayLike) -> None:
        """Changes coefficients of friction. A robot's name reaches only its root link, and `"ROBOT.*"` all of them."""
        names = list(bodies) if isinstance(bodies, Iterator) else bodies
        self._write("friction", self._bodies(names), friction)
        has_shapes = self._model._has_shapes
        for name in [names] if isinstance(names, str) else [] if isinstance(names, Selection) else names:
            if any(has_shapes[link] for link in self._model._links.get(name, [])[1:]):
                warnings.warn(f'"{name}" sets the friction of its root link alone; "{name}.*" sets all', stacklevel=2)
            elif not any(has_shapes[body] for body in self._bodies(name).indices):
                warnings.warn(f'"{name}" has no shape, so its friction has no effect', stacklevel=2)

    # Joints

    def joint_position(self, joints: Names | None = None) -> Array:
        """In rad or m."""
        return self._read("joint_position", self._joints(joints))

    def joint_velocity(self, joints: Names | None = None) -> Array:
        """In rad/s or m/s."""
        return self._read("joint_velocity", self._joints(joints))

    def joint_effort(self, joints: Names | None = None) -> Array:
        """The force or torque that each motor gave in the last step."""
        return self._read("joint_effort", self._joints(joints))

    def target(self, joints: Names | None = None) -> Array:
        """The positions that the joints aim at."""
        return self._read("target", self._joints(joints))

    def gains(self, joints: Names | None = None) -> Array:
        """Each joint's stiffness and damping."""
        return self._read("gains", self._joints(joints))

    def joint_parameter(self, joints: Names | None, name: JointParameter) -> Array:
        """A value of `[robot.dynamics]`, or the controller's `delay`. A limit that is off is `inf`."""
        return self._read(f"parameter {name}", self._joints(joints))

    def set_joint_parameter(self, joints: Names, name: JointParameter, value: ArrayLike) -> None:
        """Changes that. Like masses and frictions, it is part of the state."""
        self._write(f"parameter {name}", self._joints(joints), value)

    def set_joint(self, joints: Names, position: ArrayLike, velocity: ArrayLike = 0.0) -> None:
        """Moves joints at once, and those that mimic them. Their targets stay."""
        self._write("joint", self._joints(joints), position, velocity)

    def set_target(self, joints: Names, target: ArrayLike, velocity: ArrayLike = 0.0) -> None:
        """Aims joints at positions, under impedance unless they are prescribed. They leave their waypoints.

        Their gains stay, so joints that have none, as in a robot without a controller, need `set_gains` too. After
        `set_torque` they need `set_gravity_compensation`, or they sag.
        """
        self._write("target", self._joints(joints), target, velocity)

    def set_target_velocity(self, joints: Names, velocity: ArrayLike) -> None:
        """Drives joints at velocities, with the damping that they have. Their waypoints and feedforward end."""
        self._write("velocity", self._joints(joints), velocity)

    def set_torque(self, joints: Names, torque: ArrayLike) -> None:
        """Has motors give these efforts and no other, up to their limits. Their gravity compensation ends."""
        self._write("torque", self._joints(joints), torque)

    def set_gains(self, joints: Names, stiffness: ArrayLike, damping: ArrayLike) -> None:
        """Sets the gains in `feedforward + stiffness·(target − q) + damping·(target velocity − v)`."""
        self._write("gains", self._joints(joints), stiffness, damping)

    def set_feedforward(self, joints: Names, feedforward: ArrayLike) -> None:
        """Sets the constant force or torque that is added to the impedance."""
        self._write("feedforward", self._joints(joints), feedforward)

    def set_gravity_compensation(self, joints: Names, enabled: ArrayLike) -> None:
        """Sets whether motors also carry the weight of the links beyond them."""
        self._write("gravity_compensation", self._joints(joints), enabled)

    # Cartesian impedance

    def cartesian_pose(self, robots: Names) -> Array:
        """Where a Cartesian controller's point is, with its link's axes."""
        return self._read("cartesian_pose", self._model._cartesians.select(robots))

    def set_cartesian_target(self, robots: Names, pose: ArrayLike, velocity: ArrayLike = 0.0) -> None:
        """Aims Cartesian controllers at poses. They leave their waypoints."""
        self._write("cartesian_target", self._model._cartesians.select(robots), pose, velocity)

    def set_cartesian_gains(self, robots: Names, stiffness: ArrayLike, damping: ArrayLike) -> None:
        """Sets six gains of each kind: along the target's x, y and z, then about them."""
        self._write("cartesian_gains", self._model._cartesians.select(robots), stiffness, damping)

    def set_cartesian_wrench(self, robots: Names, wrench: ArrayLike) -> None:
        """Sets the feed-forward force and torque at the controlled point, in world axes."""
        self._write("cartesian_wrench", self._model._cartesians.select(robots), wrench)

    # Sensors

    def reading(self, sensor: str) -> Array:
        """One number for each of the sensor's `Model.channels`."""
        return self._worlds.reading(self._chosen, self._model._sensors.index(sensor))

    def nodes(self, body: str) -> Array:
        """`(nodes, 3)`: where a flexible body's nodes are, in the world."""
        return self._worlds.nodes(self._chosen, self._model._bodies.index(body))
