"""Settings on their way to the extension."""

import json
import os
import textwrap

import numpy as np


def to_json(settings: object) -> str:
    try:
        return json.dumps(settings, default=_plain, allow_nan=False)
    except ValueError:
        text = textwrap.shorten(repr(settings), 200)
        raise ValueError(f"every number must be finite, in {text}") from None


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"expected a number, a string or a path, not {value!r}")
