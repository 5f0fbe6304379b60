<!-- Several joints in a body apply in order, each about its own anchor. gravcomp is passive. -->
<mujoco>
  <compiler settotalmass="7"/>
  <worldbody>
    <body pos="0 0 1" euler="0 20 0" gravcomp="0.6">
      <joint type="slide" axis="1 0 0"/>
      <joint pos="0.1 0.2 0" axis="0 1 0" ref="15" springdamper="0.2 0.7"/>
      <joint pos="-0.1 0 0.3" axis="1 0 1" armature="0.1"/>
      <geom type="capsule" size="0.05 0.2"/>
      <body pos="0 0 -0.5" gravcomp="1">
        <joint name="ball" type="ball" pos="0 0 0.2" stiffness="4" damping="0.1" armature="0.01"/>
        <geom type="box" size="0.05 0.1 0.15"/>
      </body>
    </body>
    <body pos="2 0 0" gravcomp="2"><freejoint/><geom type="box" size="0.1 0.2 0.1" pos="0.1 0.1 0"/></body>
  </worldbody>
  <actuator><position joint="ball" gear="0 1 0.5" kp="0"/><motor joint="ball" gear="1 0 2"/></actuator>
  <sensor><ballquat joint="ball"/><ballangvel joint="ball"/></sensor>
</mujoco>
