<!-- Defaults merge by attribute and by component. A freejoint takes none, and a free joint does. -->
<mujoco>
  <default>
    <joint damping="0.3" armature="0.02"/>
    <geom type="box" size="0.1 0.2 0.3" pos="0.1 0 0.05" euler="0 0 30" friction="0.7 0.02"/>
    <position kp="30" kv="2"/>
    <default class="heavy">
      <geom density="3000" size="0.15"/>
      <default class="round"><geom type="capsule" friction="0.4"/></default>
    </default>
  </default>
  <worldbody>
    <body name="bare" pos="0 0 2"><freejoint/><geom size="0.5" quat="1 2 3 4"/></body>
    <body name="damped" pos="2 0 2" childclass="heavy">
      <joint type="free" stiffness="2"/>
      <geom/>
      <body pos="0 1 0"><joint name="hinge"/><geom class="round"/><geom class="main"/></body>
    </body>
  </worldbody>
  <actuator>
    <general joint="hinge"/>
    <motor joint="hinge" gear="-2"/>
    <velocity joint="hinge"/>
  </actuator>
</mujoco>
