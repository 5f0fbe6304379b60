<!-- A compiler after the bodies still applies. Small letters turn about moving axes, and capitals about fixed ones. -->
<mujoco>
  <worldbody>
    <body euler="0.3 0.5 0.7"><joint range="-9 9"/><geom type="ellipsoid" size="0.1 0.2 0.3" pos="0.1 0 0"/></body>
  </worldbody>
  <compiler angle="radian" eulerseq="zXy"/>
</mujoco>
