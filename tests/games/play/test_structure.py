import itertools

import numpy as np
import pytest

import games
from tests.oracles import induced_chain


def sparse_mdp(seed):
    rng = np.random.default_rng(seed)

    def outcomes(state, action):
        size = rng.integers(1, 5)
        return [(1 / size, [0, 1, 2, 3, None][to], 0) for to in rng.choice(5, size, replace=False)]

    start = {0: 1, 1: 0, 2: 0, 3: 0}
    return games.Game.from_rules(start, lambda _: [[0, 1]], outcomes, discount=0.9)


def closure(game, actions):
    """`[state, state]`: whether the one leads to the other, with restarts."""
    _, moves = induced_chain(game, [{state: {action: 1} for state, action in enumerate(actions)}])
    moves += np.outer(moves.sum(axis=1) < 0.999, game.initial)
    return np.linalg.matrix_power(moves + np.eye(4), 4) > 0


def test_structure_agrees_with_trying_every_policy():
    verdicts = set()
    for seed in range(60):
        game, irreducible = sparse_mdp(seed), True
        for actions in itertools.product([0, 1], repeat=4):
            leads, policy = closure(game, actions), dict(enumerate(actions))
            irreducible &= bool(leads.all())
            closed = {
                frozenset(np.flatnonzero(row)) for s, row in enumerate(leads) if leads[row, s].all()
            }
            assert set(map(frozenset, games.recurrent_classes(game, policy))) == closed
            assert games.reachable_states(game, policy) == set(np.flatnonzero(leads[0]))

        found = games.coverage(game)
        verdicts.add(found.holds)
        assert bool(found) == irreducible
        assert found.holds or (found.trap and found.state not in found.trap)
        for state, joint_action in found.trap.items():
            assert all(
                (to or 0) in found.trap for _, to, _ in game.outcomes_of(state, joint_action)
            )
    assert verdicts == {True, False}


@pytest.mark.parametrize("game", [games.dynamic_location(), games.windy_gridworld()], ids=repr)
def test_the_papers_own_examples_break_its_assumption(game):
    assert not games.coverage(game)


def test_the_graph_of_a_game_with_two_players():
    game = games.couch()
    graph = games.transition_graph(game)
    assert set(graph.successors((0, 0))) == {(0, 0), (0, 1), (1, 0)}
    assert games.reachable_states(game) == set(game.states)
    quarrel = [lambda cell, side=side: game.legal_actions(cell)[0][side] for side in (0, 1)]
    assert games.reachable_states(game, quarrel) == {(1, 0)}
