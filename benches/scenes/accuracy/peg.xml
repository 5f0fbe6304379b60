<!-- A round-ended peg on springs comes down 3 mm beside a slot that is 0.2 mm wider, and slides in. -->
<mujoco>
  <default><geom type="box" friction="0.2"/></default>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <geom size="0.02 0.03 0.02" pos="-0.0301 0 0.02"/>
    <geom size="0.02 0.03 0.02" pos="0.0301 0 0.02"/>
    <body name="mark" pos="0.003 0 0.085" gravcomp="1">
      <joint type="slide" axis="1 0 0" stiffness="300" damping="10"/>
      <joint name="down" type="slide" axis="0 0 -1" damping="20"/>
      <joint axis="0 1 0" stiffness="2" damping="0.05"/>
      <geom type="capsule" size="0.01 0.03" mass="0.3"/>
    </body>
  </worldbody>
  <actuator><position joint="down" kp="400"/></actuator>
</mujoco>
