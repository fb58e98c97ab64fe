"""`marl solve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from marl.cli import sources
from marl.cli.display import show, text_table

_SHOWN_STATES = 20


def solve(
    source: sources.Source,
    out: Annotated[
        Path | None, Option(help="Write values and policies to this CSV, TSV or XLSX file.")
    ] = None,
    everything: Annotated[
        bool, Option("--all", help=f"Show more than {_SHOWN_STATES} states.")
    ] = False,
    tolerance: Annotated[float | None, Option(help="The largest gap to accept.")] = None,
    time_limit: Annotated[float | None, Option(help="Give up after this many seconds.")] = None,
    discount: sources.Discount = None,
    rest_ends: sources.RestEnds = False,
    decimal: sources.Decimal = None,
    encoding: sources.Encoding = "utf-8-sig",
    sheet: sources.Sheet = None,
    max_bytes: sources.MaxBytes = None,
) -> None:
    """Solve a game exactly, and show its values and policies."""
    import solvers
    from games.formats.tables.sheets import require_table_name

    if out is not None:
        require_table_name(out)
        if out.exists() and out.resolve() == Path(source).resolve():
            raise ValueError(f"--out {out} would replace the game itself")
    reading = sources.Reading(rest_ends, decimal, encoding, sheet, max_bytes)
    game = sources.open_game(source, reading, discount)
    solution = solvers.solve(game, tolerance=tolerance, time_limit=time_limit)

    size = f"players {game.n_players}, states {game.n_states:,}"
    show(f"{game.name}: {size}, discount {game.discount:g}")
    shows_all = everything or game.n_states <= _SHOWN_STATES
    shown = range(game.n_states) if shows_all else game.starts_first(_SHOWN_STATES)
    show(text_table(*solution.text_rows(shown)))
    if hidden := game.n_states - len(shown):
        show(f"... and {hidden:,} more states; --all shows them, and --out writes them\n")
    starts = (
        f"{value:z.7g}" + f" ({player})" * (game.n_players > 1)
        for player, value in zip(game.players, solution.start_values)
    )
    show(f"Value from the start: {', '.join(starts)}")
    show(f"Gap: {solution.gap:.1e} (no player gains more by deviating, in any state)")
    if out is not None:
        solution.save(out)
        show(f"Wrote {out}")
