"""`marl solve`."""

from pathlib import Path
from typing import Annotated, Literal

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
    criterion: Annotated[
        Literal["average"] | None, Option(help="Maximise the reward per step in the long run.")
    ] = None,
    horizon: Annotated[int | None, Option(help="Stop play after this many steps.")] = None,
    terminal_values: Annotated[
        Path | None,
        Option(help="A table of what each state pays at the horizon: state, value and player."),
    ] = None,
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
    from games.formats.tables.state_values import read_values
    from solvers.solution import sure_digits

    if out is not None:
        require_table_name(out)
        for name, path in {"game itself": source, "terminal values": terminal_values}.items():
            if path and out.exists() and out.resolve() == Path(path).resolve():
                raise ValueError(f"--out {out} would replace the {name}")
    reading = sources.Reading(rest_ends, decimal, encoding, sheet, max_bytes)
    game = sources.open_game(source, reading, 1.0 if criterion and discount is None else discount)
    last = None
    if terminal_values is not None:
        last = read_values(terminal_values, game, decimal, encoding=encoding)
    solution = solvers.solve(
        game,
        criterion=criterion,
        horizon=horizon,
        terminal_values=last,
        tolerance=tolerance,
        time_limit=time_limit,
    )

    goal = "long-run reward per step" if criterion else f"discount {game.discount:g}"
    goal += f", the first of {horizon:,} steps" if horizon else ""
    show(f"{game.name}: players {game.n_players}, states {game.n_states:,}, {goal}")
    shows_all = everything or game.n_states <= _SHOWN_STATES
    shown = range(game.n_states) if shows_all else game.starts_first(_SHOWN_STATES)
    show(text_table(*solution.text_rows(shown)))
    if hidden := game.n_states - len(shown):
        show(f"... and {hidden:,} more states; --all shows them, and --out writes them\n")
    starts = (
        sure_digits(value, float(solution.gaps @ game.initial))
        + f" ({player})" * (game.n_players > 1)
        for player, value in zip(game.players, solution.start_values)
    )
    show(f"Value from the start: {', '.join(starts)}")
    show(f"Gap: {solution.gap:.1e} (no player gains more by deviating, in any state)")
    if out is not None:
        solution.save(out)
        show(f"Wrote {out}")
