"""Games and policies as the columns of a table."""

import itertools
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from games.formats.tables.columns import DISCOUNT_ROW
from games.formats.tables.next_states import END_LABEL, folded, quoted
from games.formats.tables.reader import SUMMARY
from games.formats.tables.sheets import text_of
from games.model.game import Game
from games.model.policy import Policy
from games.storage import validation
from games.storage.flat import owners
from games.storage.transitions import transition_matrix


def game_columns(game: Game) -> dict[str, list[object]]:
    """A row has the expected rewards of its outcomes, so values stay as they are."""
    space, layout = game.space, game.space.layout
    states, players = label_texts("states", game.states), label_texts("players", game.players)
    validation.distinct("apart from case, the list of players", tuple(map(str.lower, players)))
    if all(map(str.isdecimal, players)) and list(players) != sorted(players, key=int):
        raise ValueError(
            f"in a table, numbered players sit in order, unlike {players}; rename them"
        )
    if reserved := {"", END_LABEL, "{}"}.intersection(states):
        raise ValueError(f"in a table, a state cannot be called {min(reserved)!r}")
    columns: dict[str, list[object]] = {}
    columns["state"] = [DISCOUNT_ROW, *_picked(states, owners(layout.joint_start))]
    for player, labels, choices in zip(players, game.actions, space.joint_choices):
        actions = _picked(label_texts("actions", labels), layout.choice_action[choices])
        columns[f"a_{player}"] = [None, *actions]
    for player, rewards in zip(players, game.expected_rewards):
        columns[f"u_{player}"] = [game.discount, *rewards.tolist()]
    columns["to_state"] = [None, *_to_states(game, states)]
    # A state with a chance of starting is never taken for a misspelling or a row of totals.
    is_doubtful = len(set(map(folded, states))) < len(states) or any(map(SUMMARY.fullmatch, states))
    if np.ptp(game.initial) or is_doubtful or any("" in map(text_of, own) for own in game.actions):
        columns["initial"] = [None] * len(columns["state"])
        for state in range(game.n_states):
            columns["initial"][1 + layout.joint_start[state]] = float(game.initial[state])
    return columns


def policy_columns(policy: Policy) -> dict[str, list[object]]:
    """A row for each action that is played."""
    space, played = policy.space, policy.probabilities > 0
    states, actions = space.choices(policy.player)
    return {
        "state": _picked(list(map(text_of, space.states)), states[played]),
        "action": _picked(list(map(text_of, space.actions[policy.player])), actions[played]),
        "probability": policy.probabilities[played].tolist(),
    }


def label_texts(kind: str, labels: Iterable[Hashable]) -> tuple[str, ...]:
    texts = tuple(str(text_of(label)) for label in labels)
    validation.distinct(f"as text, the list of {kind}", texts)
    return texts


def _picked(texts: Sequence[str], numbers: np.ndarray) -> list[object]:
    return list(map(texts.__getitem__, numbers.tolist()))


def _to_states(game: Game, states: Sequence[str]) -> Iterable[str]:
    moves = transition_matrix(*game.outcomes[:3], game.n_states)
    alone, listed = [*states, ""], [*map(quoted, states), END_LABEL]
    targets, chances = moves.indices.tolist(), moves.data.tolist()
    for first, last in itertools.pairwise(moves.indptr.tolist()):
        if last - first == 1:
            yield alone[targets[first]]
        else:
            entries = (f"{listed[targets[n]]}: {chances[n]!r}" for n in range(first, last))
            yield "{" + ", ".join(entries) + "}"
