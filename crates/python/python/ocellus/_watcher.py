"""What the user sees of work in the extension: its log, and a progress bar."""

import logging
import sys

_LOG = logging.getLogger("ocellus")
_BAR_WIDTH = 32
_shown: bool | None = None


def show_progress(shown: bool | None) -> None:
    """Turns progress on standard error on or off. With `None`, it is on in a terminal or a notebook."""
    global _shown
    _shown = shown


class Watcher:
    """Serves one call of the extension, which uses so many `threads`; 0 is one per core."""

    def __init__(self, threads: int = 0) -> None:
        self.threads = threads
        self._line = ""

    def log(self, line: str, is_warning: bool) -> None:
        self.close()
        level = logging.WARNING if is_warning else logging.INFO
        if _LOG.isEnabledFor(level):
            _LOG.log(level, "%s", line)
        elif not is_warning and _is_shown():
            print(line, file=sys.stderr)

    def show(self, bar: tuple[str, int, int, int] | None) -> None:
        if bar is None or not _is_shown():
            return self.close()
        doing, done, steps, seconds = bar
        share = min(done / max(steps, 1), 1.0)
        left = "" if not done else f"{seconds // 60} min left" if seconds >= 120 else f"{seconds} s left"
        self._draw(f"{doing:>12} {'#' * int(share * _BAR_WIDTH):-<{_BAR_WIDTH}} {share:4.0%}  {left}")

    def close(self) -> None:
        self._draw("")

    def _draw(self, line: str) -> None:
        if line != self._line:
            # A notebook knows no control code but the carriage return.
            print("\r" + line.ljust(len(self._line)), end="" if line else "\r", file=sys.stderr, flush=True)
            self._line = line


def _is_shown() -> bool:
    if sys.stderr is None:
        return False
    return _shown if _shown is not None else "ipykernel" in sys.modules or sys.stderr.isatty()
