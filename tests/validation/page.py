"""Writes an experiment's plot and table into its page under docs."""

import re
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from runs import ROOT

PICTURES = ROOT / "docs" / "validation"
PAGES = sorted((ROOT / "docs").glob("validation*.md"))


@dataclass
class Outcome:
    figure: Figure
    # The first row is the header.
    table: list[list[str]]
    # What the page says in words, and whether it holds.
    claims: dict[str, bool]
    # Targets that the page says are missed, and whether each is met after all.
    misses: dict[str, bool] = field(default_factory=dict)


def panels(*labels: tuple[str, str]) -> tuple[Figure, list[Axes]]:
    """Makes a figure with a row of panels, one for each pair of x and y labels."""
    figure = Figure(figsize=(4.6 * len(labels), 3.4), layout="constrained")
    axes = [figure.add_subplot(1, len(labels), at + 1) for at in range(len(labels))]
    for panel, (x, y) in zip(axes, labels, strict=True):
        panel.set(xlabel=x, ylabel=y)
        panel.grid(alpha=0.25)
    return figure, axes


def publish(name: str, outcome: Outcome) -> None:
    outcome.figure.axes[0].legend(fontsize="small")
    outcome.figure.savefig(PICTURES / f"{name}.png", dpi=90)
    header, *rows = outcome.table
    lines = [" | ".join(row) for row in [header, ["---"] * len(header), *rows]]
    table = "".join(f"| {line} |\n" for line in lines)
    block = f"<!-- {name} -->\n![{name}](validation/{name}.png)\n\n{table}<!-- end -->"
    for page in PAGES:
        pattern, old = f"<!-- {name} -->.*?<!-- end -->", page.read_text("utf-8")
        text, found = re.subn(pattern, lambda _: block, old, flags=re.DOTALL)
        if found == 1:
            page.write_text(text, "utf-8")
            return
    raise SystemExit(f"a validation page needs the lines <!-- {name} --> and <!-- end -->, once")
