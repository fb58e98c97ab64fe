"""The `marl` command."""

import sys

import typer

from marl.cli.listing import listing
from marl.cli.reproduce import reproduce
from marl.cli.solve import solve
from marl.cli.tournament import tournament

_OPTIONS = {
    "ask for rest_ends": "pass --rest-ends",
    "criterion='average'": "`marl solve --criterion average`",
    "terminal_values need a horizon": "--terminal-values need a --horizon",
}

app = typer.Typer(
    help="Solve stochastic games, and train and compare learners on them.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(solve)
app.command()(tournament)
app.command()(reproduce)
app.command("list")(listing)


def main() -> None:
    # A terminal whose encoding lacks λ or ± should show a stand-in, not end the run.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except (ValueError, OSError, RuntimeError, MemoryError, ModuleNotFoundError) as error:
        message = str(error) or "out of memory"
        for in_python, here in _OPTIONS.items():
            message = message.replace(in_python, here)
        sys.exit(f"marl: {message}")
