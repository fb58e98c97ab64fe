"""One episode of a game on a board, as frames that a page can play."""

from collections.abc import Sequence
from typing import TypedDict, cast

import numpy as np

from games.model.board import COMPASS, Cell
from games.model.game import Game
from games.model.policy import Policy
from games.play.episode import Episode

LONGEST = 60


class Scene(TypedDict):
    cells: list[Cell]  # by player
    ball: int | None  # who holds it, if there is one
    caption: str


def replay(game: Game, policies: Sequence[Policy], seed: int) -> list[Scene]:
    rng, episode = np.random.default_rng(seed), Episode(game, LONGEST)
    episode.start(rng)
    frames = [_frame(game, episode.state, "start")]
    while not episode.is_over:
        actions = [episode.move_of(policy, rng) for policy in policies]
        rewards, terminated, truncated = episode.step(actions, rng)
        moves = [str(own[action]) for own, action in zip(game.actions, actions)]
        caption = ", ".join(moves)
        if any(rewards):
            caption += "; rewards " + ", ".join(f"{reward:zg}" for reward in rewards)
        caption += "; the end" * terminated + "; cut short" * truncated
        frames.append(_frame(game, episode.state, caption))
        if terminated and game.board:
            _step_into_goals(game.board.goals, frames[-1], moves)
    return frames


def _frame(game: Game, state: int, caption: str) -> Scene:
    """A state is one cell that all share, or a cell for each of two and perhaps who has the ball."""
    label = cast(tuple, game.states[state])
    if not isinstance(label[0], tuple):
        return Scene(cells=[label] * game.n_players, ball=None, caption=caption)
    return Scene(cells=list(label[:2]), ball=label[2] if len(label) > 2 else None, caption=caption)


def _step_into_goals(goals: Sequence[Cell], frame: Scene, moves: list[str]) -> None:
    """An episode's end is no state, so the last frame shows who was about to enter a goal."""
    for player, ((row, column), move) in enumerate(zip(frame["cells"], moves)):
        ahead = row + COMPASS[move][0], column + COMPASS[move][1]
        if ahead in goals and frame["ball"] in (None, player):
            frame["cells"][player] = ahead
