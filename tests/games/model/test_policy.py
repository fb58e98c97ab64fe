import numpy as np
import pytest

import games


@pytest.fixture
def game():
    rewards = [[0, -np.inf, 0], [-np.inf, 0, 0]]
    return games.mdp(rewards, np.full((2, 3, 2), 0.5), discount=0.9, states="ab", actions="xyz")


CHOICES = {"a": {"x": 0.25, "z": 0.75}, "b": "y"}
TABLE = [[0.25, 0, 0.75], [0, 1, 0]]


@pytest.mark.parametrize("form", [CHOICES, CHOICES.get, TABLE, [0.25, 0.75, 1, 0]])
def test_every_form_gives_the_same_policy(game, form):
    policy = game.policy(0, form)
    assert dict(policy) == {"a": {"x": 0.25, "z": 0.75}, "b": {"y": 1}}
    assert np.asarray(policy).tolist() == TABLE


def test_a_policy_carries_over_by_label_to_a_game_in_another_order(game):
    other = games.mdp(
        np.zeros((2, 3)), np.full((2, 3, 2), 0.5), discount=0, states="ba", actions="zyx"
    )
    assert np.asarray(other.policy(0, game.policy(0, TABLE))).tolist() == [
        [0, 1, 0],
        [0.75, 0, 0.25],
    ]


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ([[0, 1, 0], [0, 1, 0]], "illegal action 'y' in state 'a'"),
        ([[1, 0, 0], [0, 0.5, 0]], "policy in state 'b': probabilities sum to 0.5"),
        ([[2, 0, -1], [0, 1, 0]], "policy in state 'a': -1.0 is not a probability"),
        ([0, 1], r"must have shape \[state, action\] = \(2, 3\)"),
        ({"a": "x"}, "says nothing about state 'b'"),
        (lambda state: "x", r"no action 'x' in state 'b'; the legal ones are \['y', 'z'\]"),
        (lambda state: [1, 0], "in state 'a' must be an action"),
    ],
)
def test_a_bad_policy_is_named(game, form, message):
    with pytest.raises(ValueError, match=message):
        game.policy(0, form)


def test_a_policy_is_not_taken_for_another_seat(soccer):
    with pytest.raises(ValueError, match="player 0's policy, given for player 1"):
        soccer.policy(1, soccer.policy(0))


def test_an_unknown_state_shows_a_known_one(soccer):
    with pytest.raises(KeyError, match=r"no state 3; states look like \(\(0, 0\), \(0, 1\), 0\)"):
        soccer.policy(0)[3]


def test_another_seats_policy_points_to_marl_fixed():
    game = games.chicken()
    with pytest.raises(ValueError, match=r"player 0's policy, given for player 1.*marl\.fixed"):
        game.policy(1, game.policy(0))
