"""The parts of `versus_mujoco.py`."""
