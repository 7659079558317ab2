"""A progress bar, which shows only in a notebook."""

import sys
import time
from typing import Any

# A shorter wait needs no bar, and a control loop must not leave one for each of its turns.
PATIENCE = 1.0


class Progress:
    """Follows one advance from `start` to `end`, in simulated seconds."""

    def __init__(self, start: float, end: float) -> None:
        self._start, self._end = start, end
        self._began = time.monotonic()
        self._handle: Any = None

    def __call__(self, reached: float) -> None:
        ipython = sys.modules.get("IPython")
        waited = time.monotonic() - self._began
        if ipython is None or waited < PATIENCE or not hasattr(ipython.get_ipython(), "kernel"):
            return
        reached = max(reached, self._start)
        share = (reached - self._start) / max(self._end - self._start, sys.float_info.min)
        left = f", about {waited * (1 - share) / share:.0f} s left" if share > 0 else ""
        text = f"t = {reached:.4g} s of {self._end:.4g} s{left}"
        bar = {"text/html": f'<progress value="{share:.3f}"></progress> {text}', "text/plain": text}
        if self._handle is None:
            self._handle = ipython.display.display(bar, raw=True, display_id=True)
        else:
            self._handle.update(bar, raw=True)

    def clear(self) -> None:
        """Takes the bar away."""
        if self._handle is not None:
            self._handle.update({"text/html": "", "text/plain": ""}, raw=True)
