<!-- An include is sought beside the main file, and then beside its includer. It may stand in a body. -->
<mujoco>
  <include file="parts/hand.xml"/>
  <worldbody>
    <body name="wrist" pos="0 0 1"><joint/><geom size="0.05"/><include file="parts/finger.xml"/></body>
  </worldbody>
</mujoco>
