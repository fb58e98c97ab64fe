import copy
import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import games
import solvers
from games import Game


def from_rules(outcomes, actions=lambda state: [["go"]], start="here", discount=0.9, **options):
    return Game.from_rules(start, actions, lambda *_: outcomes, discount=discount, **options)


def test_rules_are_tabulated_under_their_labels():
    def actions(state):
        return [["wait", "jump"] if state == "low" else ["dive", "wait"], ["watch"]]

    def outcomes(state, joint_action):
        if joint_action[0] == "jump":
            return [(0.25, None, (1, 2)), (0.75, "high", (3, 4))]
        return [(1, state, (0, joint_action[0] == "dive"))]

    game = Game.from_rules("low", actions, outcomes, discount=0.5)
    assert game.states == ("low", "high")
    assert game.actions == (("wait", "jump", "dive"), ("watch",))
    assert game.initial.tolist() == [1, 0]
    assert game.legal_actions("high") == [["wait", "dive"], ["watch"]]
    assert game.outcomes_of("low", ("jump", "watch")) == outcomes("low", ("jump", "watch"))
    assert game.outcomes_of("high", ("dive", "watch")) == [(1, "high", (0, 1))]


def test_an_impossible_outcome_keeps_its_place_but_reaches_nothing():
    def outcomes(n, _):
        return [(float(n < 2), n + 1, 0), (float(n == 2), 0, 1)]

    game = Game.from_rules(0, lambda _: [["go"]], outcomes, discount=0.5)
    assert game.states == (0, 1, 2)
    assert game.outcomes_of(2, ["go"]) == [(0, None, (0,)), (1, 0, (1,))]
    assert game.outcomes_of(1, ["go"]) == [(1, 2, (0,)), (0, 0, (1,))]


def test_arrays_keep_every_axis_in_place():
    rng = np.random.default_rng(0)
    rewards, transitions = rng.random((3, 2, 2, 3, 4)), rng.dirichlet([1, 1], (2, 2, 3, 4))
    game = Game.from_arrays(rewards, transitions, discount=0.9)
    for state, *joint_action in np.ndindex(2, 2, 3, 4):
        chances, next_states, paid = zip(*game.outcomes_of(state, joint_action))
        assert chances == pytest.approx(transitions[state, *joint_action])
        assert next_states == (0, 1)
        assert paid[0] == tuple(rewards[:, state, *joint_action])


@pytest.mark.parametrize("store", [np.array, lambda p: sparse.csr_matrix(p.reshape(4, 2))])
def test_an_illegal_action_shifts_no_action_numbers(store):
    transitions = np.array([[[0, 0], [0.5, 0.5]], [[0, 1], [1, 0]]])
    game = games.mdp([[-np.inf, 1], [2, 3]], store(transitions), discount=0.9, states=["a", "b"])
    assert game.legal_actions("a") == [[1]]
    assert game.outcomes_of("b", [1]) == [(1, "a", (3,))]
    assert np.asarray(game.policy(0)).tolist() == [[0, 1], [0.5, 0.5]]


def test_a_game_is_immutable_and_leaves_its_inputs_alone():
    rewards, transitions, initial = np.ones((1, 1)), sparse.csr_array([[1.0]]), np.ones(1)
    game = games.mdp(rewards, transitions, discount=0.9, initial=initial)
    rewards[:] = transitions.data[:] = initial[:] = 7
    assert game.outcomes_of(0, [0]) == [(1, 0, (1,))]
    with pytest.raises(ValueError, match="read-only"):
        game.initial[0] = 2
    with pytest.raises(ValueError, match="read-only"):
        copy.deepcopy(game).outcomes.next_state[0] = 9
    with pytest.raises(dataclasses.FrozenInstanceError):
        game.discount = 0.5


def test_single_precision_probabilities_are_renormalised():
    game = games.mdp(np.zeros((3, 1)), np.full((3, 1, 3), 1 / 3, np.float32), discount=0.5)
    assert sum(p for p, *_ in game.outcomes_of(0, [0])) == pytest.approx(1, abs=1e-15)


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        ([(0.5, "here", 0)], "state 'here', action 'go': probabilities sum to 0.5"),
        ([], "state 'here', action 'go': probabilities sum to 0"),
        ([(1.5, None, 0), (-0.5, None, 0)], "state 'here', action 'go': -0.5 is not a prob"),
        ([(np.nan, None, 0)], "state 'here', action 'go': nan is not a probability"),
        ([(1, None, np.inf)], "state 'here', action 'go': player 0's reward is inf"),
        ([(1, None, [np.nan])], "state 'here', action 'go': player 0's reward is nan"),
        ([(1, None, (0, 0))], r"outcomes\('here', \('go',\)\).*2 rewards for 1 players"),
        ((1, None, 0), r"outcomes\('here', \('go',\)\) must return a list"),
        (None, r"outcomes\('here', \('go',\)\) must return a list"),
        ([(1, ["a list"], 0)], r"outcomes\('here', \('go',\)\).*unhashable"),
        ([("1", None, 0)], r"outcomes\('here', \('go',\)\)"),
    ],
)
def test_bad_outcomes_are_named(outcomes, message):
    with pytest.raises(ValueError, match=message):
        from_rules(outcomes)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([["go"], []], "player 1 has no action in state 'here'"),
        (["stay", "go"], "a list of actions for each player"),
        ([["go", "go"]], r"actions\('here'\) lists 'go' more than once"),
    ],
)
def test_bad_actions_are_named(actions, message):
    with pytest.raises(ValueError, match=message):
        from_rules([(1, None, 0)], lambda state: actions)


@pytest.mark.parametrize("discount", [-0.1, 1.5, np.nan, "0.9", None])
def test_a_discount_outside_the_unit_interval_is_refused(discount):
    with pytest.raises(ValueError, match="discount must be a number from 0 to 1"):
        games.matching_pennies(discount=discount)


@pytest.mark.parametrize("start", [{"a": 0.5, "b": 0.4}, {}, None, ["a", "b"]])
def test_a_bad_start_is_refused(start):
    with pytest.raises(ValueError, match="start"):
        from_rules([(1, None, 0)], start=start)


@pytest.mark.parametrize("limit", ["max_states", "max_outcomes"])
def test_rules_without_end_stop_at_a_limit(limit):
    with pytest.raises(ValueError, match=f"more than {limit}=100 "):
        Game.from_rules(
            0, lambda n: [[0]], lambda n, _: [(1, n + 1, 0)], discount=0, **{limit: 100}
        )


STAY = np.broadcast_to(np.eye(2)[:, None], (2, 2, 2))


@pytest.mark.parametrize(
    ("rewards", "transitions", "options", "message"),
    [
        ([1, 2], STAY, {}, r"rewards must have shape \[state, action\]"),
        ([[1, 2], [3]], STAY, {}, "rewards must be a rectangular array"),
        (np.ones((2, 3)), STAY, {}, r"transitions must have shape .*\(2, 3, 2\)"),
        (np.ones((2, 2)), sparse.eye_array(2), {}, r"sparse transitions .*\(4, 2\)"),
        ([[1, 1], [-np.inf] * 2], STAY, {"states": "ab"}, "state 'b' has no action"),
        ([[1, np.nan], [1, 1]], STAY, {}, "state 0, action 1: player 0's reward is nan"),
        (np.ones((2, 2)), STAY * [1, 0.9], {}, "state 1, action 0: probabilities sum to 0.9"),
        (np.ones((2, 2)), STAY, {"states": "aa"}, "states lists 'a' more than once"),
        (np.ones((2, 2)), STAY, {"actions": "abc"}, "actions has 3 labels"),
        (np.ones((2, 2)), STAY, {"initial": {5: 1}}, "initial: no state 5"),
        (np.ones((2, 2)), STAY, {"initial": [1]}, r"initial must .* shape \(2,\)"),
    ],
)
def test_bad_arrays_are_named(rewards, transitions, options, message):
    with pytest.raises(ValueError, match=message):
        games.mdp(rewards, transitions, discount=0.9, **options)


def test_a_sparse_next_state_out_of_range_is_refused():
    transitions = sparse.csr_array(([1.0], [9], [0, 1]), shape=(1, 1))
    with pytest.raises(ValueError, match="sparse transitions are malformed"):
        games.mdp([[0]], transitions, discount=0.9)


def test_rewards_need_an_action_axis_for_each_player():
    with pytest.raises(ValueError, match="one action axis for each player"):
        Game.from_arrays(np.ones((2, 2, 2)), STAY, discount=0.9)


@pytest.mark.parametrize("grown", [lambda s: (*s, 0), lambda s: (s,), lambda s: s + s + (0,)])
def test_a_state_that_keeps_growing_is_refused(grown):
    with pytest.raises(ValueError, match="has grown to"):
        games.Game.from_rules(
            (), lambda _: [["go"]], lambda state, _: [(1, grown(state), 0)], discount=0.5
        )


def test_a_game_without_an_end_of_states_is_refused_before_it_is_walked():
    asked = []

    def outcomes(state, moves):
        asked.append(state)
        return [(1, (state[0] + moves[0], state[1] + moves[1]), (0, 0))]

    with pytest.raises(ValueError, match="max_states=50,000"):
        games.Game.from_rules(
            (0, 0), lambda _: [range(-2, 3)] * 2, outcomes, discount=0.5, max_states=50_000
        )
    assert len(asked) < 200_000  # the walk would take 25 calls for each state


@given(
    st.sampled_from(["start", "probability", "next_state", "rewards"]),
    st.integers(0, 3),
    st.integers(0, 99),
)
def test_no_wrong_length_or_index_gets_into_a_game(field, damage, place):
    game = games.random_game(3, (2, 2))
    array = getattr(game.outcomes, field).copy()
    if damage < 2:
        array = array[:-1] if damage else np.concatenate([array, array[-1:]])
    else:
        array[place % len(array)] = [-2, 2**30][damage - 2] if array.dtype.kind == "i" else np.nan
    with pytest.raises(ValueError, match=r"shape|outside|rise|probabilit|finite"):
        dataclasses.replace(game, outcomes=game.outcomes._replace(**{field: array}))


def test_nor_through_any_other_constructor():
    game, other = games.chicken(), games.random_game(1, (2, 2, 2))
    shifted = game.space.layout._replace(choice_action=game.space.layout.choice_action + 1)
    for call, message in [
        (lambda: games.Policy(game.space, 0, [1.0, 0, 0]), "must have shape"),
        (lambda: games.Policy(game.space, -1, [1.0, 0]), "player must be"),
        (lambda: games.JointPolicy(game.space, [0.5, 0.5]), "must have shape"),
        (
            lambda: solvers.evaluate(
                games.random_game(1, (2, 2)), games.JointPolicy(other.space, [1 / 8] * 8)
            ),
            "other states or actions",
        ),
        (lambda: dataclasses.replace(game, space=other.space), "must have shape"),
        (lambda: dataclasses.replace(game, shared_laws=np.zeros(2, int)), "shared_laws must"),
        (lambda: dataclasses.replace(game.space, states=range(2)), "each of the states"),
        (lambda: dataclasses.replace(game.space, layout=shifted), "an action outside"),
        (
            lambda: dataclasses.replace(game.dynamics, destinations=np.ones(4, int)),
            "outside 0 to 0",
        ),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_a_mask_marks_an_illegal_action_or_is_refused():
    rewards = np.ma.array([[1, 9]], mask=[[False, True]])
    assert games.mdp(rewards, [[[1], [1]]], discount=0).legal_actions(0) == [[0]]
    for call in (games.matrix_game, solvers.minimax, lambda masked: solvers.minimax(list(masked))):
        with pytest.raises(ValueError, match="masked entries"):
            call(rewards)


def test_a_catalog_game_never_advises_an_option_of_from_rules():
    with pytest.raises(ValueError, match=r"a memory of 12 rounds .* the limit is"):
        games.repeated_game(memory=12)
