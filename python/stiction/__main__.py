"""The `stiction` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command on this process's arguments, and returns its exit status."""
    # Python's own handler only sets a flag, which the command never reads. A run sets its own, once it has loaded.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["stiction", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
