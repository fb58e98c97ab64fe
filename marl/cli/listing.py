"""`marl list`."""

import inspect
import textwrap
from collections.abc import Callable

from marl.cli.display import show


def listing() -> None:
    """Show the games and algorithms, with their options."""
    from games.catalog import CATALOG
    from marl.calls import GRAPHS, SCHEDULES, typeable_algorithms

    sections = {"Games": CATALOG, "Algorithms": typeable_algorithms(), "Schedules": SCHEDULES}
    for title, makers in sections.items():
        show(f"{title}\n")
        for name, make in makers.items():
            show(_entry(name, make))
    show(f"Graphs\n\n  {', '.join(GRAPHS)}\n")
    show(
        "For example: marl tournament 'soccer(rows=5)' -a optimistic_vi -a 'minimax_q(exploration=0.3)'"
    )


def _entry(name: str, make: Callable[..., object]) -> str:
    options = ", ".join(map(_option, inspect.signature(make).parameters.values()))
    summary = " ".join((inspect.getdoc(make) or "").split("\n\n")[0].split())
    call = textwrap.fill(f"{name}({options})", 100, initial_indent="  ", subsequent_indent="    ")
    return f"{call}\n{textwrap.indent(textwrap.fill(summary, 94), ' ' * 6)}\n"


def _option(option: inspect.Parameter) -> str:
    if option.default is option.empty:
        return option.name
    return f"{option.name}={textwrap.shorten(repr(option.default), 50, placeholder=' ...')}"
