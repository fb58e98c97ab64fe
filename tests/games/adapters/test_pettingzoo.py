import numpy as np
import pytest
from gymnasium.spaces import Discrete

import games
import marl
from games.catalog import CATALOG
from tests.optional import require_pettingzoo

require_pettingzoo()

from pettingzoo import ParallelEnv  # noqa: E402
from pettingzoo.test import parallel_api_test, parallel_seed_test  # noqa: E402


class Relay(ParallelEnv):
    """The first agent is cut short after one step, and the second ends after two. Action 1 pays 1."""

    possible_agents = ("first", "second")

    def observation_space(self, agent):
        return Discrete(3)

    def action_space(self, agent):
        return Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents = list(self.possible_agents)
        return dict.fromkeys(self.agents, 2), {}

    def step(self, actions):
        assert list(actions) == self.agents
        leaving = self.agents.pop(0)
        ended = {agent: agent == leaving for agent in actions}
        flags = (dict.fromkeys(actions, False), ended)[:: 1 if self.agents else -1]
        return dict.fromkeys(actions, len(self.agents)), actions, *flags, {}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CATALOG)
def test_every_game_passes_the_checkers(name):
    game = CATALOG[name]()
    parallel_api_test(games.to_pettingzoo(game, episode_length=20), num_cycles=50)
    parallel_seed_test(lambda: games.to_pettingzoo(game, episode_length=20), num_cycles=50)


def test_a_parallel_environment():
    game = games.matrix_game([[3, -1], [-2, 1]])
    match = marl.train(
        games.live(games.to_pettingzoo(game), discount=0), marl.minimax_q(), steps=200
    )
    assert np.asarray(match.policies[1])[0] == pytest.approx([2 / 7, 5 / 7])


def test_agents_that_leave_early():
    match = marl.train(games.live(Relay(), discount=1), marl.q_learning(), steps=2000)
    assert match.states == [(2, 2), (None, 1)]
    assert np.array(match.values) == pytest.approx(np.array([[1, 0], [2, 1]]), abs=0.01)
