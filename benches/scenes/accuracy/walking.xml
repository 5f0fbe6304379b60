<!-- A quadruped trots by a fixed pattern of targets. -->
<mujoco>
  <default>
    <geom type="capsule" size="0.02" friction="0.8" contype="1" conaffinity="0"/>
    <joint axis="0 1 0" damping="1.5" armature="0.01"/>
    <position kp="60"/>
  </default>
  <worldbody>
    <geom type="plane" size="3 3 1" conaffinity="1"/>
    <body name="mark" pos="0 0 0.2799"><freejoint/><geom size="0.06" fromto="-0.16 0 0 0.16 0 0" mass="6"/>
      <body pos="0.18 0.11 0" euler="0 30 0"><joint name="hip0"/><geom fromto="0 0 0 0 0 -0.15"/>
        <body pos="0 0 -0.15" euler="0 -60 0"><joint name="knee0"/><geom fromto="0 0 0 0 0 -0.15"/></body>
      </body>
      <body pos="0.18 -0.11 0" euler="0 30 0"><joint name="hip1"/><geom fromto="0 0 0 0 0 -0.15"/>
        <body pos="0 0 -0.15" euler="0 -60 0"><joint name="knee1"/><geom fromto="0 0 0 0 0 -0.15"/></body>
      </body>
      <body pos="-0.18 0.11 0" euler="0 30 0"><joint name="hip2"/><geom fromto="0 0 0 0 0 -0.15"/>
        <body pos="0 0 -0.15" euler="0 -60 0"><joint name="knee2"/><geom fromto="0 0 0 0 0 -0.15"/></body>
      </body>
      <body pos="-0.18 -0.11 0" euler="0 30 0"><joint name="hip3"/><geom fromto="0 0 0 0 0 -0.15"/>
        <body pos="0 0 -0.15" euler="0 -60 0"><joint name="knee3"/><geom fromto="0 0 0 0 0 -0.15"/></body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="hip0"/><position joint="knee0"/>
    <position joint="hip1"/><position joint="knee1"/>
    <position joint="hip2"/><position joint="knee2"/>
    <position joint="hip3"/><position joint="knee3"/>
  </actuator>
</mujoco>
