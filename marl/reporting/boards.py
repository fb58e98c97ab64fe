"""Pictures of a policy and of values, on a grid or on the soccer pitch."""

from collections.abc import Hashable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from games.model.board import COMPASS, Board, Cell
from games.model.game import Game
from games.model.policy import PolicyLike
from games.storage import validation
from marl.reporting.curves import COLOURS, axes_or_new


def plot_grid(
    game: Game,
    policy: PolicyLike | None = None,
    values: Any = None,
    *,
    player: int | None = None,
    moves: Mapping[Any, Cell] = COMPASS,
    ax: Any = None,
    **style: Any,
) -> Any:
    """Draw `values[state]` as colours and `policy` as arrows, and return the matplotlib axes.

    The states must be `(row, column)` cells, and `moves` says where each action points. A likelier
    action has a longer arrow. `style`, such as `vmax` or `cmap`, goes to `imshow`.
    """
    cells: Any = game.states
    for cell in cells:
        is_pair = isinstance(cell, tuple) and len(cell) == 2
        if not (is_pair and all(isinstance(one, Integral) and int(one) >= 0 for one in cell)):
            raise ValueError(
                f"plot_grid needs (row, column) states that count from 0, not {cell!r}"
            )
    board = game.board or Board(*np.max(cells, axis=0) + 1)
    ax = _draw(game, board, dict(zip(cells, cells)), policy, values, player, moves, ax, style)
    starts = np.flatnonzero(game.initial)
    if len(starts) == 1:
        _outline(ax, cells[starts[0]], "S")
    return ax


def plot_pitch(
    game: Game,
    policy: PolicyLike | None = None,
    values: Any = None,
    *,
    player: int | None = None,
    opponent: Cell | None = None,
    has_ball: bool = True,
    ax: Any = None,
    **style: Any,
) -> Any:
    """Like `plot_grid`, for a soccer player in each cell while the opponent stands in one.

    That cell is by default where the opponent starts.
    """
    if game.name != "soccer" or game.board is None:
        raise ValueError(f"plot_pitch draws games.soccer(), not {game!r}")
    player = _whose(game, policy, player)
    states: Any = game.states
    spot = states[game.initial.argmax()][1 - player] if opponent is None else tuple(opponent)
    holder = player if has_ball else 1 - player
    shown = {s[player]: s for s in states if s[1 - player] == spot and s[2] == holder}
    if not shown:
        raise ValueError(f"opponent must be a (row, column) cell of the pitch, not {opponent!r}")
    ax = _draw(game, game.board, shown, policy, values, player, COMPASS, ax, style)
    ax.text(spot[1], spot[0], "opponent" + "\n●" * (not has_ball), ha="center", va="center", size=8)
    goal = ("left", "right")[player]
    ax.set_title(
        f"Player {player} {'with' if has_ball else 'without'} the ball; it scores on the {goal}"
    )
    return ax


def draw_arrows(
    ax: Any, choices: Mapping[Cell, Mapping[Any, float]], moves: Mapping[Any, Cell], colour: str
) -> None:
    from matplotlib.patheffects import withStroke

    halo = [withStroke(linewidth=3, foreground="white")]
    for (row, column), choice in choices.items():
        for action, chance in choice.items():
            if action not in moves:
                raise ValueError(f"moves has no (down, right) direction for action {action!r}")
            down, right = moves[action]
            if down == right == 0:
                ax.plot(column, row, "o", color=colour, markersize=7 * chance**0.5, mec="white")
            else:
                length = 0.46 * chance**0.5 / np.hypot(down, right)
                shape = {"head_width": 0.16 * chance**0.5, "length_includes_head": True}
                ax.arrow(
                    column,
                    row,
                    right * length,
                    down * length,
                    color=colour,
                    path_effects=halo,
                    **shape,
                )


def _draw(
    game: Game,
    board: Board,
    shown: Mapping[Cell, Hashable],
    policy: PolicyLike | None,
    values: Any,
    player: int | None,
    moves: Mapping[Any, Cell],
    ax: Any,
    style: dict[str, Any],
) -> Any:
    ax, image = axes_or_new(ax), np.full((board.rows, board.columns), np.nan)
    if values is not None:
        values = validation.numbers("values", values)
        if values.shape != (game.n_states,):
            raise ValueError(f"values must have shape ({game.n_states},), not {values.shape}")
        for cell, state in shown.items():
            image[cell] = values[game.index(state)]
    colours = ax.imshow(image, **{"cmap": "viridis"} | style)
    if values is not None:
        ax.figure.colorbar(colours, ax=ax, shrink=0.75)
    if policy is not None:
        checked = game.policy(_whose(game, policy, player), policy)
        draw_arrows(ax, {cell: checked[state] for cell, state in shown.items()}, moves, "black")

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


def _whose(game: Game, policy: Any, player: int | None) -> int:
    given = getattr(policy, "player", 0) if player is None else player
    return validation.player_number(given, game.n_players)


def _outline(ax: Any, cell: Cell, letter: str) -> None:
    from matplotlib.patches import Rectangle

    (row, column), colour = cell, COLOURS[3]
    ax.add_patch(
        Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, color=colour, lw=2, zorder=3)
    )
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    ax.text(
        column - 0.42,
        row - 0.42,
        letter,
        va="top",
        size=8,
        weight="bold",
        color=colour,
        bbox=backing,
    )
