<!-- Control is clamped, then the force, and then the sum on a joint. biasprm needs a biastype. -->
<mujoco>
  <option actuatorgroupdisable="2"/>
  <worldbody>
    <body>
      <joint name="first" actuatorfrcrange="-1.5 1.5" armature="0.3" axis="0 1 0"/>
      <geom size="0.1" pos="0.2 0 0"/>
      <body pos="0.4 0 0">
        <joint name="second" actuatorfrcrange="-0.4 2" axis="0 1 0"/>
        <geom size="0.1" pos="0.2 0 0"/>
        <body pos="0.4 0 0"><joint name="third" range="-400 400" axis="0 1 0"/><geom size="0.1" pos="0.2 0 0"/></body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="first" kp="6" dampratio="0.5" gear="2" ctrlrange="-0.3 0.6"/>
    <velocity joint="first" kv="0.7" forcerange="-0.5 1"/>
    <general joint="second" gainprm="3" biasprm="1 -2 -3" gear="-2"/>
    <general joint="third" gaintype="affine" gainprm="1 0.2 -0.1" biastype="affine" biasprm="0.3 -2 -0.4"/>
    <damper joint="third" kv="2" ctrlrange="0 1"/>
    <position joint="third" kp="3" timeconst="0.05"/>
    <intvelocity joint="third" kp="4" actrange="-0.05 0.05"/>
    <cylinder joint="third" diameter="0.8" timeconst="0.1" bias="0 -1 0"/>
    <motor joint="third" gear="3" armature="0.01" damping="0.02"/>
    <motor joint="third" group="2"/>
  </actuator>
  <sensor><actuatorpos actuator="servo"/><actuatorvel actuator="servo"/></sensor>
  <actuator><position name="servo" joint="third" gear="0.5"/></actuator>
</mujoco>
