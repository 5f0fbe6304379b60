"""Sets Stiction beside MuJoCo, Rapier and Pinocchio. See `python benches/versus.py --help`."""

from versus.command import main

if __name__ == "__main__":
    main()
