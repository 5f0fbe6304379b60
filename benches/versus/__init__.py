"""The parts of `benches/versus.py`."""
