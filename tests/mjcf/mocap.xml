<!-- A weld to a mocap body is the controller of what it holds, and stays soft. -->
<mujoco>
  <worldbody>
    <body name="target" mocap="true" pos="0 0 1" euler="0 0 20"/>
    <body name="hand" pos="0 0 1"><freejoint/><geom type="box" size="0.1 0.1 0.1" mass="2"/></body>
  </worldbody>
  <equality><weld name="lead" body1="target" body2="hand" solref="0.03 1" solimp="0.9 0.9" torquescale="2"/></equality>
  <keyframe><key name="aside" mpos="0.1 0 1.05" mquat="1 0 0 0.25"/></keyframe>
</mujoco>
