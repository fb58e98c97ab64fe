"""Spaces, games and policies as the contents of an archive.

Compiled code trusts every index of a game, so each one that is read is checked here.
"""

from dataclasses import astuple
from typing import Any

import numpy as np

from games.formats.archive import labels
from games.formats.archive.container import Archive, require
from games.model.board import Board
from games.model.game import Game
from games.model.policy import Policy
from games.storage.flat import END, Outcomes, offsets, owners, ragged_layout
from games.storage.space import Space

type Contents = tuple[dict[str, Any], dict[str, np.ndarray]]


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
    }
    arrays |= {"rewards": rewards, "initial": game.initial}
    if game.shared_laws is not None:
        arrays["shared_laws"] = game.shared_laws.astype(np.int64)
    return facts, arrays


def policy_contents(policy: Policy) -> Contents:
    facts, arrays = space_contents(policy.space)
    return facts | {"player": policy.player}, arrays | {"probabilities": policy.probabilities}


def read_space(archive: Archive) -> Space:
    states, actions = (
        labels.decode_all(archive.facts["states"]),
        tuple(map(labels.decode_all, archive.facts["actions"])),
    )
    sizes = archive.array("legal_counts", np.int64, (len(actions), len(states)))
    n_actions = np.array([len(own) for own in actions])
    require(
        sizes.size and (sizes > 0) & (sizes <= n_actions[:, None]),
        "a count of legal actions is out of range",
    )
    require(
        max(sizes.prod(axis=0, dtype=float).sum(), n_actions.max()) < 2**31,
        "it has too many joint actions",
    )
    legal, runs = (
        archive.array("legal_actions", np.int32, (int(sizes.sum()),)),
        owners(offsets(sizes.ravel())),
    )
    require((legal >= 0) & (legal < n_actions[runs // len(states)]), "an action is out of range")
    require((np.diff(legal) > 0) | (np.diff(runs) > 0), "legal actions are out of order")
    return Space(states, actions, ragged_layout(sizes, legal))


def read_game(archive: Archive) -> Game:
    space, facts = read_space(archive), archive.facts
    sizes = archive.array("outcome_counts", np.int64, (int(space.layout.joint_start[-1]),))
    require((sizes > 0) & (sizes < 2**31), "a count of outcomes is out of range")
    n_outcomes, by_state = int(sizes.sum()), (space.n_states,)
    outcomes = Outcomes(
        offsets(sizes),
        archive.array("probability", float, (n_outcomes,)),
        archive.array("next_state", np.int32, (n_outcomes,)),
        archive.array("rewards", float, (n_outcomes, space.n_players)),
    )
    require(
        (outcomes.next_state >= END) & (outcomes.next_state < space.n_states),
        "a next state is out of range",
    )
    board: Any = labels.decode(facts["board"])
    disturbances: Any = labels.decode(facts["disturbances"])
    if disturbances:
        listed = np.array([len(own) for own in disturbances])
        require(
            len(listed) == space.n_states and listed[owners(space.layout.joint_start)] == sizes,
            "disturbances differ from outcomes",
        )
    return Game(
        space,
        outcomes,
        archive.array("initial", float, by_state),
        facts["discount"],
        str(facts["name"]),
        archive.array("shared_laws", np.int64, by_state) if facts["has_shared_laws"] else None,
        board and Board(*board),
        disturbances,
        labels.decode_all(facts["players"]),
    )


def read_policy(archive: Archive) -> Policy:
    space, player = read_space(archive), archive.facts["player"]
    require(player in range(space.n_players), "its player is out of range")
    return Policy(
        space, player, archive.array("probabilities", float, (int(space.choice_start(player)[-1]),))
    )
