"""Spaces, games and policies as the contents of an archive.

Compiled code trusts every index of a game, so each one that is read is checked here.
"""

from collections.abc import Hashable, Sequence
from dataclasses import astuple

import numpy as np

from games.formats.archive import labels
from games.formats.archive.container import Archive, corrupt, require
from games.model.board import Board
from games.model.game import Game
from games.model.policy import Policy
from games.storage.flat import END, Integers, Outcomes, offsets, owners, ragged_layout
from games.storage.space import Space

type Contents = tuple[dict[str, object], dict[str, np.ndarray]]


def space_contents(space: Space) -> Contents:
    facts = {
        "states": labels.encode_all(space.states),
        "actions": list(map(labels.encode_all, space.actions)),
    }
    return facts, {
        "legal_counts": np.diff(space.layout.choice_start),
        "legal_actions": space.layout.choice_action,
    }


def game_contents(game: Game) -> Contents:
    facts, arrays = space_contents(game.space)
    facts |= {
        "name": game.name,
        "players": labels.encode_all(game.players),
        "discount": game.discount,
        "board": game.board and labels.encode(astuple(game.board)),
        "disturbances": labels.encode(tuple(map(tuple, game.disturbances))),
        "has_shared_laws": game.shared_laws is not None,
    }
    start, probability, next_state, rewards = game.outcomes
    arrays |= {
        "outcome_counts": np.diff(start),
        "probability": probability,
        "next_state": next_state,
        "rewards": rewards,
        "initial": game.initial,
    }
    if game.shared_laws is not None:
        arrays["shared_laws"] = game.shared_laws.astype(np.int64)
    return facts, arrays


def policy_contents(policy: Policy) -> Contents:
    facts, arrays = space_contents(policy.space)
    return facts | {"player": policy.player}, arrays | {"probabilities": policy.probabilities}


def read_space(archive: Archive) -> Space:
    states = labels.decode_all(archive.fact("states", object))
    actions = tuple(map(labels.decode_all, archive.fact("actions", list)))
    n_actions = np.array([len(own) for own in actions])

    sizes = archive.array("legal_counts", np.int64, (len(actions), len(states)))
    in_range = (sizes > 0) & (sizes <= n_actions[:, None])
    require(sizes.size and in_range, "a count of legal actions is out of range")
    n_joints = sizes.prod(axis=0, dtype=float).sum()
    require(max(n_joints, n_actions.max()) < 2**31, "it has too many joint actions")

    legal = archive.array("legal_actions", np.int32, (int(sizes.sum()),))
    runs = owners(offsets(sizes.ravel()))
    require((legal >= 0) & (legal < n_actions[runs // len(states)]), "an action is out of range")
    require((np.diff(legal) > 0) | (np.diff(runs) > 0), "legal actions are out of order")
    return Space(states, actions, ragged_layout(sizes, legal))


def read_game(archive: Archive) -> Game:
    space = read_space(archive)
    sizes = archive.array("outcome_counts", np.int64, (space.n_joints,))
    require((sizes > 0) & (sizes < 2**31), "a count of outcomes is out of range")
    n_outcomes, by_state = int(sizes.sum()), (space.n_states,)
    probability = archive.array("probability", float, (n_outcomes,))
    next_state = archive.array("next_state", np.int32, (n_outcomes,))
    require((next_state >= END) & (next_state < space.n_states), "a next state is out of range")
    rewards = archive.array("rewards", float, (n_outcomes, space.n_players))
    has_shared_laws = archive.fact("has_shared_laws", bool)
    return Game(
        space,
        Outcomes(offsets(sizes), probability, next_state, rewards),
        archive.array("initial", float, by_state),
        archive.fact("discount", float),
        str(archive.fact("name", object)),
        archive.array("shared_laws", np.int64, by_state) if has_shared_laws else None,
        _board(archive),
        _disturbances(archive, space, sizes),
        labels.decode_all(archive.fact("players", object)),
    )


def read_policy(archive: Archive) -> Policy:
    space, player = read_space(archive), archive.fact("player", int)
    require(player in range(space.n_players), "its player is out of range")
    n_choices = int(space.choice_start(player)[-1])
    return Policy(space, player, archive.array("probabilities", float, (n_choices,)))


def _board(archive: Archive) -> Board | None:
    match labels.decode(archive.fact("board", object)):
        case None:
            return None
        case (int(rows), int(columns), tuple(goals), tuple(wind)):
            return Board(rows, columns, goals, wind)
    raise corrupt("its manifest has no sound 'board'")


def _disturbances(archive: Archive, space: Space, sizes: Integers) -> Sequence[Sequence[Hashable]]:
    listed = tuple(map(labels.decode_all, archive.fact("disturbances", list)))
    if listed:
        counts, states = np.array([len(own) for own in listed]), owners(space.layout.joint_start)
        fits = len(listed) == space.n_states and counts[states] == sizes
        require(fits, "disturbances differ from outcomes")
    return listed
