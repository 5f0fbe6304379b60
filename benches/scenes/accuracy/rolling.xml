<!-- A ball is thrown along a slope of 10° with no spin. It skids, and then rolls on a curve. -->
<mujoco>
  <option gravity="0 -1.7035 -9.661"/>
  <default><geom friction="0.4"/></default>
  <worldbody>
    <geom type="plane" size="5 5 1"/>
    <body name="mark" pos="0 0 0.05"><freejoint/><geom type="sphere" size="0.05"/></body>
  </worldbody>
  <keyframe><key name="start" qvel="2 0 0 0 0 0"/></keyframe>
</mujoco>
