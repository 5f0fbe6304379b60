<!-- Masks, priority, condim, parents, exclusions and pairs. A child of what is welded to the world collides with it. -->
<mujoco>
  <default><geom size="0.1"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="1 1 1" pos="0 0 -1" friction="0.5 0.03 0.002"/>
    <body name="base">
      <geom name="stand" condim="1" friction="2"/>
      <body name="upper" pos="0.3 0 0">
        <joint/>
        <geom name="upper" condim="4" friction="0.3 0.01"/>
        <body name="badge" pos="0 0.3 0"><geom name="badge" contype="2" conaffinity="3"/></body>
        <body name="bare" pos="0.3 0 0">
          <joint/>
          <joint axis="1 0 0"/>
          <inertial pos="0 0 0" mass="1" diaginertia="0.1 0.1 0.1"/>
          <body pos="0.3 0 0"><joint/><geom name="foot" priority="1" condim="1"/></body>
        </body>
        <body pos="0.3 0 0.3"><joint/><joint axis="1 0 0"/><geom name="child" condim="6"/></body>
      </body>
    </body>
    <body name="ball" pos="0 0 2"><freejoint/><geom name="ball" conaffinity="0"/><geom name="ghost" contype="0" conaffinity="0"/></body>
  </worldbody>
  <contact>
    <exclude body1="ball" body2="upper"/>
    <pair geom1="ghost" geom2="floor"/>
    <pair geom1="upper" geom2="child" condim="4" friction="0.2 0.2"/>
  </contact>
</mujoco>
