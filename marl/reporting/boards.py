"""Pictures of a policy and of values, on a grid or on the soccer pitch."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from games.model.board import COMPASS, Board, Cell
from games.model.game import Game
from games.model.policy import PolicyLike
from games.storage import validation
from marl.reporting.curves import COLOURS, Axes, axes_or_new


def plot_grid[Move](
    game: Game,
    policy: PolicyLike | None = None,
    values: ArrayLike | None = None,
    *,
    player: int | None = None,
    moves: Mapping[Move, Cell] | Mapping[str, Cell] = COMPASS,
    ax: Axes | None = None,
    **style: object,
) -> Axes:
    """Draw `values[state]` as colours and `policy` as arrows, and return the matplotlib axes.

    The states must be `(row, column)` cells, and `moves` says where each action points. A likelier
    action has a longer arrow. `style`, such as `vmax` or `cmap`, goes to `imshow`.
    """
    cells = list(map(as_cell, game.states))
    board = game.board or Board(*np.max(cells, axis=0) + 1)
    ax = _draw_board(ax, game, board, dict(zip(cells, cells)), values, style)
    if policy is not None:
        checked = game.policy(_whose(game, policy, player), policy)
        draw_arrows(ax, {cell: checked[cell] for cell in cells}, moves, "black")
    starts = np.flatnonzero(game.initial)
    if len(starts) == 1:
        _outline(ax, cells[starts[0]], "S")
    return ax


def plot_pitch(
    game: Game,
    policy: PolicyLike | None = None,
    values: ArrayLike | None = None,
    *,
    player: int | None = None,
    opponent: Cell | None = None,
    has_ball: bool = True,
    ax: Axes | None = None,
    **style: object,
) -> Axes:
    """Like `plot_grid`, for a soccer player in each cell while the opponent stands in one.

    That cell is by default where the opponent starts.
    """
    if game.name != "soccer" or game.board is None:
        raise ValueError(f"plot_pitch draws games.soccer(), not {game!r}")
    player = _whose(game, policy, player)
    states = cast(Sequence[tuple], game.states)  # the two players' cells, and who has the ball
    start = states[int(game.initial.argmax())]
    spot = start[1 - player] if opponent is None else tuple(opponent)
    holder = player if has_ball else 1 - player
    shown = {s[player]: s for s in states if s[1 - player] == spot and s[2] == holder}
    if not shown:
        raise ValueError(f"opponent must be a (row, column) cell of the pitch, not {opponent!r}")
    ax = _draw_board(ax, game, game.board, shown, values, style)
    if policy is not None:
        checked = game.policy(player, policy)
        draw_arrows(ax, {cell: checked[state] for cell, state in shown.items()}, COMPASS, "black")
    ax.text(spot[1], spot[0], "opponent" + "\n●" * (not has_ball), ha="center", va="center", size=8)
    holding, goal = "with" if has_ball else "without", ("left", "right")[player]
    ax.set_title(f"Player {player} {holding} the ball; it scores on the {goal}")
    return ax


def draw_arrows[Move](
    ax: Axes,
    choices: Mapping[Cell, Mapping[Hashable, float]],
    moves: Mapping[Move, Cell] | Mapping[str, Cell],
    colour: str,
) -> None:
    from matplotlib.patheffects import withStroke

    halo = [withStroke(linewidth=3, foreground="white")]
    style = {"color": colour, "path_effects": halo, "length_includes_head": True}
    directions: dict[object, Cell] = dict(moves.items())
    for (row, column), choice in choices.items():
        for action, chance in choice.items():
            if action not in directions:
                raise ValueError(f"moves has no (down, right) direction for action {action!r}")
            (down, right), size = directions[action], chance**0.5
            if down == right == 0:
                ax.plot(column, row, "o", color=colour, markersize=7 * size, mec="white")
            else:
                reach = 0.46 * size / np.hypot(down, right)
                ax.arrow(column, row, right * reach, down * reach, head_width=0.16 * size, **style)


def as_cell(state: Hashable) -> Cell:
    match state:
        case tuple([Integral() as row, Integral() as column]) if min(int(row), int(column)) >= 0:
            return int(row), int(column)
    raise ValueError(f"plot_grid needs (row, column) states that count from 0, not {state!r}")


def _draw_board(
    ax: Axes | None,
    game: Game,
    board: Board,
    shown: Mapping[Cell, Hashable],
    values: ArrayLike | None,
    style: dict[str, object],
) -> Axes:
    ax, image = axes_or_new(ax), np.full((board.rows, board.columns), np.nan)
    if values is not None:
        values = validation.numbers("values", values)
        if values.shape != (game.n_states,):
            raise ValueError(f"values must have shape ({game.n_states},), not {values.shape}")
        for cell, state in shown.items():
            image[cell] = values[game.index(state)]
    colours = ax.imshow(image, **{"cmap": "viridis"} | style)  # type: ignore[arg-type]
    if values is not None:
        ax.figure.colorbar(colours, ax=ax, shrink=0.75)

    for goal in board.goals:
        _outline(ax, goal, "G")
    ax.hlines(np.arange(board.rows + 1) - 0.5, -0.5, board.columns - 0.5, "0.7", linewidth=0.5)
    ax.vlines(np.arange(board.columns + 1) - 0.5, -0.5, board.rows - 0.5, "0.7", linewidth=0.5)
    columns = [0, board.columns - 1, *(column for _, column in board.goals)]
    ax.set(xlim=(min(columns) - 0.55, max(columns) + 0.55), ylim=(board.rows - 0.45, -0.55))
    ax.locator_params(integer=True)
    ax.set(xlabel="column", ylabel="row", frame_on=False)
    if board.wind:
        ax.set(xticks=range(board.columns), xticklabels=board.wind, xlabel="mean upward wind")
    return ax


def _whose(game: Game, policy: PolicyLike | None, player: int | None) -> int:
    given = getattr(policy, "player", 0) if player is None else player
    return validation.player_number(given, game.n_players)


def _outline(ax: Axes, cell: Cell, letter: str) -> None:
    from matplotlib.patches import Rectangle

    top, left, colour = cell[0] - 0.5, cell[1] - 0.5, COLOURS[3]
    ax.add_patch(Rectangle((left, top), 1, 1, fill=False, color=colour, lw=2, zorder=3))
    label = ax.text(left + 0.08, top + 0.08, letter, va="top", size=8, weight="bold", color=colour)
    label.set_bbox({"facecolor": "white", "edgecolor": "none", "pad": 0.5})
