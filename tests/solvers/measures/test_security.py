import numpy as np
import pytest

import games
import solvers
from tests.oracles import game_value, ragged_game


@pytest.mark.parametrize("game", [ragged_game(0), games.couch(reward_probability=0.5)], ids=repr)
@pytest.mark.parametrize("player", [0, 1])
def test_tables_are_the_fixed_point_of_the_players_own_minimax_backup(game, player):
    found = solvers.security(game, player)
    value = dict(zip(game.states, found.values)) | {None: 0}
    for state, table in zip(game.states, found.tables):
        legal = game.legal_actions(state)
        for own, other in np.ndindex(table.shape):
            spots = (own, other) if player == 0 else (other, own)
            outcomes = game.outcomes_of(state, [legal[p][spot] for p, spot in enumerate(spots)])
            earned = sum(p * (paid[player] + game.discount * value[to]) for p, to, paid in outcomes)
            assert table[own, other] == pytest.approx(earned)
        strategy = [found.policy[state].get(action, 0) for action in legal[player]]
        assert game_value(table) == pytest.approx(value[state])
        assert (strategy @ table).min() == pytest.approx(value[state])
