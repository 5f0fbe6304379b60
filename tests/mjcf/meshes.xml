<!-- Each rule for the inertia of a concave mesh. Of an OBJ file with two objects, only the first has mass. -->
<mujoco>
  <compiler meshdir="assets"/>
  <default><mesh scale="0.1 0.1 0.1"/><geom type="mesh"/></default>
  <asset>
    <mesh name="legacy" file="trough.obj" refpos="1 0 0.5" refquat="2 1 0 1"/>
    <mesh name="exact" file="trough.obj" inertia="exact" scale="-0.1 0.2 0.1"/>
    <mesh name="convex" file="trough.obj" inertia="convex"/>
    <mesh name="shell" file="trough.msh" inertia="shell"/>
    <mesh file="two.obj"/>
    <mesh name="points" vertex="0 0 0  1 0 0  0 2 0  0 0 3" inertia="convex"/>
  </asset>
  <worldbody>
    <body pos="0 0 0"><freejoint/><geom mesh="legacy"/></body>
    <body pos="1 0 0"><freejoint/><geom mesh="exact" euler="20 0 0"/></body>
    <body pos="2 0 0"><freejoint/><geom mesh="convex" mass="2"/></body>
    <body pos="3 0 0"><freejoint/><geom mesh="shell"/></body>
    <body pos="4 0 0"><freejoint/><geom mesh="two"/></body>
    <body pos="5 0 0"><freejoint/><geom mesh="points"/></body>
    <body pos="6 0 0"><freejoint/><geom mesh="legacy" type="box"/><geom mesh="exact" type="capsule" fitscale="0.5"/></body>
    <body pos="7 0 0"><freejoint/><geom mesh="legacy" type="sphere"/><geom mesh="exact" type="cylinder"/></body>
  </worldbody>
</mujoco>
