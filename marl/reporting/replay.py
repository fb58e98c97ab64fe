"""One episode of a game on a board, as frames that a page can play."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from games.model.board import COMPASS
from games.model.game import Game
from games.model.policy import Policy
from games.play.episode import Episode

LONGEST = 60


def replay(game: Game, policies: Sequence[Policy], seed: int) -> list[dict[str, Any]]:
    """A frame has each player's cell, who holds the ball if there is one, and a caption."""
    rng, episode = np.random.default_rng(seed), Episode(game, LONGEST)
    episode.start(rng)
    frames = [_frame(game, episode.state, "start")]
    while not episode.is_over:
        actions = [episode.move_of(policy, rng) for policy in policies]
        rewards, terminated, truncated = episode.step(actions, rng)
        moves = [own[action] for own, action in zip(game.actions, actions)]
        caption = ", ".join(
            map(str, moves)
        ) + f"; rewards {', '.join(f'{r:zg}' for r in rewards)}" * any(rewards)
        frames.append(
            _frame(
                game, episode.state, caption + "; the end" * terminated + "; cut short" * truncated
            )
        )
        if terminated:
            _step_into_goals(game, frames[-1], moves)
    return frames


def _frame(game: Game, state: int, caption: str) -> dict[str, Any]:
    label: Any = game.states[state]
    if isinstance(label[0], tuple):
        return {
            "cells": list(label[:2]),
            "ball": label[2] if len(label) > 2 else None,
            "caption": caption,
        }
    return {"cells": [label] * game.n_players, "ball": None, "caption": caption}


def _step_into_goals(game: Any, frame: dict[str, Any], moves: list[Any]) -> None:
    """An episode's end is no state, so the last frame shows who was about to enter a goal."""
    for player, ((row, column), move) in enumerate(zip(frame["cells"], moves)):
        ahead = row + COMPASS[move][0], column + COMPASS[move][1]
        if ahead in game.board.goals and frame["ball"] in (None, player):
            frame["cells"][player] = ahead
