import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete

import games
import marl
from games.catalog import CATALOG
from tests.optional import require_pettingzoo

require_pettingzoo()

from pettingzoo import AECEnv, ParallelEnv  # noqa: E402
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


class Nim(AECEnv):
    """Take one or two of seven sticks; whoever takes the last wins."""

    possible_agents = ("ann", "bob")

    def observation_space(self, agent):
        return Dict(observation=Box(0, 7, (1,), np.int8), action_mask=Box(0, 1, (2,), np.int8))

    def action_space(self, agent):
        return Discrete(2, start=1)

    def observe(self, agent):
        return {"observation": np.int8([self.left]), "action_mask": np.int8([1, self.left > 1])}

    def reset(self, seed=None, options=None):
        self.agents, self.agent_selection, self.left = list(self.possible_agents), "ann", 7
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in "ab")
        self.infos = {agent: {} for agent in self.agents}

    def step(self, action):
        assert action <= self.left
        self.left, mover = self.left - action, self.agent_selection
        self.rewards = {one: (not self.left) * (1 if one == mover else -1) for one in self.agents}
        self.terminations = dict.fromkeys(self.agents, not self.left)
        self.agent_selection = "bob" if mover == "ann" else "ann"


@pytest.mark.parametrize(
    "options", [{}, {"state": lambda seen: int(seen["ann"]["observation"][0]), "states": range(8)}]
)
def test_agents_that_take_turns_learn_to_leave_a_multiple_of_three(options):
    match = marl.train(games.live(Nim(), discount=0.9, **options), marl.minimax_q(), steps=8000)
    for player, mover, left in [(0, "ann", 7), (0, "ann", 4), (1, "bob", 5), (1, "bob", 2)]:
        state = mover, left if options else ((left,), (left,))
        assert match.policies[player][state] == {left % 3: 1}


def test_an_environment_without_a_spec_goes_by_the_name_in_its_metadata():
    assert games.live(games.to_pettingzoo(games.chicken()), discount=0.5).name == "chicken"
    assert games.live(Relay(), discount=0.5).name == "Relay"
