"""How good a model is."""

import html
import json
from dataclasses import dataclass
from typing import Any, Self

from . import _native


@dataclass(frozen=True, repr=False)
class Report:
    """The assessment of a model. It prints as the command's summary, and shows in full in a notebook."""

    score: float | None
    """The figure that the report leads with; `None` if there was nothing to test on."""
    summary: str
    advice: list[str]
    results: dict[str, Any]
    """All that `results.json` holds."""
    html: str
    """The text of `report.html`."""

    @classmethod
    def _of(cls, it: "_native._Report") -> Self:
        return cls(it["score"], it["summary"], it["advice"], json.loads(it["results"]), it["html"])

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        # The frame keeps the report's styles and the notebook's apart.
        style = "width: 100%; height: 40em; border: 0"
        return f'<iframe sandbox title="Ocellus report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'
