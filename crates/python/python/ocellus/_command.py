"""The `ocellus` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(os.path.abspath(sys.argv[0]), sys.argv)
