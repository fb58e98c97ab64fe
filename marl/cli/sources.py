"""The game that a command is about: a file, or a call to the catalog."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import typer

Source = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="A table, an .nfg or .npz file, a name, or a call such as 'soccer(rows=5)'.",
    ),
]
Discount = Annotated[float | None, typer.Option(help="Replaces the game's own discount.")]
RestEnds = Annotated[
    bool,
    typer.Option(
        "--rest-ends",
        help="What a row's probabilities lack of 1 is the chance of ending.",
    ),
]
Decimal = Annotated[
    str | None,
    typer.Option(help="'.' or ',', where a table leaves it in doubt."),
]
Encoding = Annotated[str, typer.Option(help="Of a text file.")]
Sheet = Annotated[str | None, typer.Option(help="Of a workbook with several tables.")]
MaxBytes = Annotated[int | None, typer.Option(help="Raises the limit on a file's size.")]


def open_game(source: str, discount: float | None, options: Any = None, **reading: Any) -> Any:
    """`options` replace those of a call."""
    import games
    from games.model.game import require_game
    from marl.calls import parse_game

    options = dict(options or {})
    discount = options.pop("discount", discount)
    if re.search(r"\.\w+$|^[^(]*[/\\]", source):
        if options:
            raise ValueError(
                f"of a game in a file, only the discount can be swept, not {min(options)}"
            )
        game = games.load(source, discount=discount, **reading)
        require_game(game)
        return game
    game = parse_game(source, **options)
    return game if discount is None else replace(game, discount=discount)


def open_games(
    source: str, sweeps: list[str], discount: float | None, **reading: Any
) -> dict[str, Any]:
    from marl.calls import parse_sweeps

    if sweeps:
        return _swept(
            source,
            lambda **options: open_game(source, discount, options, **reading),
            parse_sweeps(sweeps),
        )
    game = open_game(source, discount, **reading)
    return {source if source.endswith(")") else game.name: game}


def entrants(game: Any, calls: list[str], sweeps: list[str]) -> dict[str, Any]:
    """Each sweep applies to all the algorithms that have its option."""
    from marl.calls import parse_algorithm, parse_sweeps
    from marl.experiments.default_entrants import default_entrants
    from marl.learners.recipes import ALGORITHMS

    named = {
        repr(one).removesuffix("()"): one for one in map(parse_algorithm, calls)
    } or default_entrants(game)
    swept = parse_sweeps(sweeps)
    found: dict[str, Any] = {}
    if unused := swept.keys() - {option for one in named.values() for option in one.options}:
        raise ValueError(f"no entrant has the option {min(unused)!r} to sweep")
    for name, one in named.items():
        own = {option: values for option, values in swept.items() if option in one.options}
        if calls and own:  # its name should not show a value that the sweep replaces
            kept = {option: value for option, value in one.options.items() if option not in own}
            name = repr(replace(one, options=kept)).removesuffix("()")
        found |= (
            _swept(name, partial(ALGORITHMS[one.name], **one.options), own) if own else {name: one}
        )
    return found


def _swept(name: str, make: Callable[..., Any], values: dict[str, Any]) -> dict[str, Any]:
    from marl.experiments.sweeps import sweep

    named = partial(make)
    named.__name__ = name  # type: ignore[attr-defined]
    return sweep(named, **values)
