"""Prints DINOv2-small's pictures a second in each of the reference's runtimes: SIDE."""

import contextlib
import json
import sys
import tempfile

import networks


def main() -> None:
    (side,) = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        rates = networks.embed(int(side), folder)
    print(json.dumps(rates))


if __name__ == "__main__":
    main()
