"""The `coulee` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs the program with the arguments of this process, and exits with its status."""
    # Python would hold Ctrl-C back until the program had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["coulee", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
