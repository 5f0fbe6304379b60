<mujoco model="leg">
  <compiler angle="radian"/>
  <default><geom type="capsule" size="0.03 0.1" density="500"/></default>
  <worldbody>
    <body name="thigh" euler="0 0.4 0"><joint name="hip" axis="0 1 0"/><geom name="thigh" pos="0 0 -0.1"/></body>
  </worldbody>
  <actuator><position name="hip" joint="hip" kp="5"/></actuator>
  <sensor><jointpos name="hip" joint="hip"/></sensor>
</mujoco>
