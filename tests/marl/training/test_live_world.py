import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary

import games
import marl
import solvers


class Loop(gymnasium.Env):
    """Each step pays 1, and is terminated or truncated."""

    observation_space = action_space = Discrete(1, start=5)

    def __init__(self, terminated):
        self.terminated = terminated

    def reset(self, seed=None, options=None):
        return 5, {}

    def step(self, action):
        assert action == 5
        return 5, 1, self.terminated, True, {}


class Strict(gymnasium.Wrapper):
    def reset(self, **options):
        state, self.info = self.env.reset(**options)
        return state, self.info

    def step(self, action):
        assert self.info["action_mask"][action]
        *result, self.info = self.env.step(action)
        return *result, self.info


@pytest.mark.parametrize(("terminated", "value"), [(True, 1), (False, 2)])
def test_termination_is_told_from_truncation(terminated, value):
    match = marl.train(
        games.live(Loop(terminated), discount=0.5), marl.q_learning(step_size=1), steps=60
    )
    assert (match.values[0], match.episodes, match.policies[0][5]) == (
        pytest.approx([value]),
        60,
        {5: 1},
    )


def test_it_learns_cliff_walking_and_one_seed_gives_one_result():
    def live():
        return games.live(gymnasium.make("CliffWalking-v1"), discount=1)

    match = marl.train(live(), marl.q_learning(), steps=20_000)
    model = games.from_gymnasium(gymnasium.make("CliffWalking-v1"), discount=1)
    assert solvers.evaluate(model, match.policies).start_values == [-13]
    lakes = [games.live(gymnasium.make("FrozenLake-v1"), discount=0.9) for _ in range(2)]
    whole = marl.train(lakes[0], marl.q_learning(initial_values=1), steps=2000)
    pieces = marl.train(lakes[1], marl.q_learning(initial_values=1), steps=700).run(1300)
    assert (whole.values[0] == pieces.values[0]).all()


def test_masks_are_obeyed_and_the_optimum_is_still_learned():
    game = games.inventory(3, demand=[0.25, 0.5, 0.25], discount=0.5)
    live = games.live(Strict(games.to_gymnasium(game)), discount=0.5)
    match = marl.train(live, marl.q_learning(exploration=0.5), steps=30_000)
    assert match.values[0] == pytest.approx(
        solvers.solve(game).values[0], abs=1
    )  # three standard errors
    assert solvers.exploitability(game, match.policies[0]) < 1e-9
    assert marl.train(live, marl.random_play(), steps=500).policies[0][2] == {0: 0.5, 1: 0.5}


def test_a_mask_of_the_wrong_length_is_refused():
    class TooLong(Loop):
        def reset(self, seed=None, options=None):
            return 5, {"action_mask": [0, 1]}

    with pytest.raises(ValueError, match=r"has 1 actions, but an action_mask of shape \(2,\)"):
        marl.train(games.live(TooLong(True), discount=0.5), marl.q_learning(), steps=1)


def test_a_state_function_names_states_as_they_come():
    def lean(observation):
        return "left" if observation[2] < 0 else "right"

    pole = games.live(gymnasium.make("CartPole-v1"), discount=0.9, state=lean)
    match = marl.train(pole, marl.q_learning(), steps=500)
    assert set(match.policies[0]) == set(match.states) == {"left", "right"}
    assert match.values[0].shape == (2,)
    with pytest.raises(ValueError, match="more than max_states=50 states"):
        marl.train(
            games.live(gymnasium.make("CartPole-v1"), discount=0.9, state=tuple, max_states=50),
            marl.q_learning(),
            steps=500,
        )


def test_mistakes_are_named(tmp_path):
    pole, steering = gymnasium.make("CartPole-v1"), Loop(True)
    steering.action_space = Box(0, 1)
    loop = games.live(Loop(True), discount=0.5)
    for call, message in [
        (lambda: games.live(pole, discount=0.9), "give a state function"),
        (lambda: games.live(steering, discount=0.9), "Discrete space"),
        (lambda: marl.train(pole, marl.q_learning(), steps=1), "games.live"),
        (lambda: marl.train(loop, marl.sfpl(), steps=1), "needs the rewards and next states"),
        (lambda: marl.save(marl.Match(loop, marl.q_learning()), tmp_path / "m.npz"), "on a Game"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


class Small(Discrete):
    pass


class Shifted(gymnasium.Env):
    """The observation is the last action, and only the highest pays. The lowest is masked."""

    def __init__(self, start, dtype):
        self.action_space, self.highest = Small(3, start=start, dtype=dtype), start + 2
        self.observation_space = Dict(observation=self.action_space, action_mask=MultiBinary(3))

    def reset(self, seed=None, options=None):
        return self.step(self.highest)[0], {}

    def step(self, action):
        assert self.highest - 2 < action <= self.highest
        seen = {
            "observation": self.action_space.dtype.type(action),
            "action_mask": np.int8([0, 1, 1]),
        }
        return seen, action == self.highest, False, False, {}


@pytest.mark.parametrize(("start", "dtype"), [(-4, np.int64), (125, np.int8), (253, np.uint8)])
def test_discrete_spaces_of_any_start_size_and_class(start, dtype):
    env = Shifted(start, dtype)
    match = marl.train(games.live(env, discount=0.5), marl.q_learning(), steps=500)
    assert (match.states, match.policies[0][start + 2]) == (
        [start, start + 1, start + 2],
        {start + 2: 1},
    )

    env.observation_space, env.initial_state_distrib, labels = (
        env.action_space,
        [1, 0, 0],
        match.states,
    )
    env.P = {s: {a: [(1, a, a - start, False)] for a in labels} for s in labels}
    solution = solvers.solve(games.from_gymnasium(env, discount=0.5))
    assert (solution.start_values, solution.policies[0][start]) == (
        pytest.approx([4]),
        {start + 2: 1},
    )


def test_an_environment_that_traps_play_is_reset():
    def outcomes(state, move):
        return [(1, 4, 1)] if state == 4 else [(1, max(state + move[0], 0), 0)]

    game = games.Game.from_rules(0, lambda _: [[-1, 1]], outcomes, discount=0.9)
    match = marl.train(
        games.live(games.to_gymnasium(game), discount=0.9), marl.q_learning(), steps=5000
    )
    assert [match.policies[0][state] for state in range(4)] == [{1: 1}] * 4
