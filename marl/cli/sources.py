"""The game that a command is about: a file, or a call to the catalog."""

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Argument, Option

if TYPE_CHECKING:
    from games.model.game import Game
    from marl.learners.recipes import Algorithm

Source = Annotated[
    str,
    Argument(
        metavar="GAME",
        help="A table, an .nfg or .npz file, a name, or a call such as 'soccer(rows=5)'.",
    ),
]
Discount = Annotated[float | None, Option(help="Replaces the game's own discount.")]
RestEnds = Annotated[
    bool,
    Option("--rest-ends", help="What a row's probabilities lack of 1 is the chance of ending."),
]
Decimal = Annotated[str | None, Option(help="'.' or ',', where a table leaves it in doubt.")]
Encoding = Annotated[str, Option(help="Of a text file.")]
Sheet = Annotated[str | None, Option(help="Of a workbook with several tables.")]
MaxBytes = Annotated[int | None, Option(help="Raises the limit on a file's size.")]


class Reading(NamedTuple):
    """The options of `games.load`."""

    rest_ends: bool
    decimal: str | None
    encoding: str
    sheet: str | None
    max_bytes: int | None


def open_game(source: str, reading: Reading, /, discount: float | None, **options: object) -> Game:
    """`options` replace those of a call."""
    import games
    from games.model.game import require_game
    from marl.calls import parse_game

    names_a_file = re.search(r"\.\w+$|^[^(]*[/\\]", source)
    if not names_a_file:
        game = parse_game(source, **options)
        return game if discount is None else replace(game, discount=discount)
    if options:
        raise ValueError(f"of a game in a file, only the discount can be swept, not {min(options)}")
    return require_game(games.load(source, discount=discount, **reading._asdict()))


def open_games(
    source: str, reading: Reading, discount: float | None, sweeps: list[str]
) -> dict[str, Game]:
    from marl.calls import parse_sweeps
    from marl.experiments.sweeps import named_sweep

    make = partial(open_game, source, reading, discount=discount)
    if sweeps:
        return named_sweep(source, make, parse_sweeps(sweeps))
    game = make()
    return {source if source.endswith(")") else game.name: game}


def entrants(game: Game, calls: list[str], sweeps: list[str]) -> dict[str, Algorithm]:
    """Each sweep applies to all the algorithms that have its option."""
    from marl.calls import parse_algorithm, parse_sweeps
    from marl.experiments.default_entrants import default_entrants
    from marl.experiments.sweeps import named_sweep
    from marl.learners.recipes import ALGORITHMS

    given = {repr(one).removesuffix("()"): one for one in map(parse_algorithm, calls)}
    named, swept = given or default_entrants(game), parse_sweeps(sweeps)
    found: dict[str, Algorithm] = {}
    if unused := swept.keys() - {option for one in named.values() for option in one.options}:
        raise ValueError(f"no entrant has the option {min(unused)!r} to sweep")
    for name, one in named.items():
        own = {option: values for option, values in swept.items() if option in one.options}
        if calls and own:  # its name should not show a value that the sweep replaces
            kept = {option: value for option, value in one.options.items() if option not in own}
            name = repr(replace(one, options=kept)).removesuffix("()")
        make = partial(ALGORITHMS[one.name], **one.options)
        found |= named_sweep(name, make, own) if own else {name: one}
    return found
