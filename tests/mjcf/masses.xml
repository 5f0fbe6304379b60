<!-- Geoms that are only drawn weigh too, and inertiafromgeom overrides an inertial. Sizes are halves. -->
<mujoco>
  <compiler inertiafromgeom="true" inertiagrouprange="0 3" boundmass="0.5" boundinertia="0.001" balanceinertia="true"/>
  <worldbody>
    <body>
      <freejoint/>
      <inertial pos="0 0 1" mass="9" diaginertia="1 1 1"/>
      <geom type="cylinder" fromto="0 0 0 0.1 0.2 0.3" size="0.05" contype="0" conaffinity="0"/>
      <geom type="box" fromto="0 0 0 0.3 -0.1 0.2" size="0.04"/>
      <geom size="0.3" group="4"/>
      <site fromto="0 0 0 1 2 3" type="capsule"/>
      <body pos="0 1 0"><joint/><geom size="0.01" pos="0.1 0 0"/></body>
      <body pos="0 2 0"><joint/><inertial pos="0.1 0 0" mass="1" diaginertia="0.1 0.2 0.9"/></body>
      <body pos="0 3 0"><joint/><inertial pos="0.1 0 0" mass="1" fullinertia="0.4 0.5 0.6 0.01 0.02 0.03"/></body>
      <body pos="0 4 0.3"><joint axis="1 0 0"/></body>
    </body>
    <body pos="3 0 0">
      <freejoint/>
      <geom size="0.1" shellinertia="true"/>
      <geom type="box" size="0.1 0.2 0.3" shellinertia="true"/>
      <geom type="cylinder" size="0.1 0.2" shellinertia="true"/>
      <geom type="capsule" size="0.1 0.2" shellinertia="true"/>
    </body>
  </worldbody>
</mujoco>
