<!-- Two fingers close on a block, lift it, and shake it sideways. -->
<mujoco>
  <default><geom type="box" friction="0.8"/><joint type="slide"/></default>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body name="mark" pos="0 0 0.02"><freejoint/><geom size="0.02 0.02 0.02" mass="0.2"/></body>
    <body pos="0 0 0.08" gravcomp="1">
      <joint name="side" axis="0 1 0" damping="40"/><joint name="lift" axis="0 0 1" damping="40"/>
      <geom size="0.04 0.02 0.01" mass="1"/>
      <body pos="-0.027 0 -0.05" gravcomp="1"><joint name="left" axis="1 0 0" damping="20"/><geom size="0.005 0.012 0.015" mass="0.1"/></body>
      <body pos="0.027 0 -0.05" gravcomp="1"><joint name="right" axis="-1 0 0" damping="20"/><geom size="0.005 0.012 0.015" mass="0.1"/></body>
    </body>
  </worldbody>
  <actuator>
    <position joint="side" kp="800"/><position joint="lift" kp="800"/>
    <position joint="left" kp="1000"/><position joint="right" kp="1000"/>
  </actuator>
</mujoco>
