<mujoco model="pan-tilt camera">
  <option timestep="0.0033333333333" integrator="implicitfast"/>
  <visual>
    <quality shadowsize="0" offsamples="0"/>
    <headlight active="0"/>
  </visual>
  <asset>
    <texture name="tiles" type="2d" builtin="checker" width="64" height="64"
             rgb1="0.36 0.38 0.42" rgb2="0.42 0.44 0.48"/>
    <material name="floor" texture="tiles" texrepeat="40 40"/>
  </asset>
  <!-- The large floor would else push the near clipping plane metres into the room. -->
  <statistic extent="10"/>
  <default>
    <geom contype="0" conaffinity="0"/>
    <joint armature="0.002"/>
    <position kp="8" dampratio="1" forcerange="-1 1"/>
  </default>
  <worldbody>
    <light directional="true" dir="1 0.3 -1" ambient="0.45 0.45 0.45" diffuse="0.5 0.5 0.5"/>
    <geom type="plane" size="60 60 0.1" material="floor"/>
    <geom type="box" pos="7 0 4" size="0.1 60 40" rgba="0.55 0.57 0.6 1"/>
    <geom name="crate" type="box" pos="4 1.6 0.16" size="0.16 0.16 0.16" rgba="0.1 0.3 0.9 1"/>
    <geom name="drum" type="cylinder" pos="4 -1.7 0.18" size="0.14 0.18" rgba="0.1 0.7 0.2 1"/>
    <geom name="lamp" type="sphere" pos="5 -0.5 2.3" size="0.18" rgba="1 0.85 0.1 1"/>
    <body name="ball" mocap="true" pos="0 0 -1">
      <geom type="sphere" size="0.13" rgba="0.95 0.1 0.1 1"/>
    </body>
    <body name="head" pos="0 0 1">
      <joint name="pan" axis="0 0 -1" range="-60 60"/>
      <joint name="tilt" axis="0 -1 0" range="-40 40"/>
      <geom type="box" pos="-0.03 0 0" size="0.03 0.03 0.02" mass="0.2"/>
      <camera name="eye" xyaxes="0 -1 0 0 0 1" fovy="46.826"/>
    </body>
  </worldbody>
  <actuator>
    <position joint="pan"/>
    <position joint="tilt"/>
  </actuator>
</mujoco>
