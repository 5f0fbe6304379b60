<!-- A double pendulum swings from 60°, which is short of chaos. -->
<mujoco>
  <default><geom type="capsule" size="0.02" fromto="0 0 0 0 0 -0.3"/><joint axis="0 1 0"/></default>
  <worldbody>
    <body pos="0 0 1" euler="0 60 0"><joint/><geom/>
      <body pos="0 0 -0.3"><joint/><geom/><body name="mark" pos="0 0 -0.3"/></body>
    </body>
  </worldbody>
</mujoco>
