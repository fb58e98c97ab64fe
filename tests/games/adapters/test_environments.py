import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import games
import solvers
from games.catalog import CATALOG
from tests.oracles import ragged_game, random_policies

TAXI = max(name for name in gymnasium.registry if name.startswith("Taxi"))


def mean_return(env, policy, discount, episodes):
    """The mean of real rollouts, and four standard errors."""
    rng, table, returns = np.random.default_rng(0), np.asarray(policy).cumsum(axis=1), []
    for episode in range(episodes):
        (state, _), total, weight, ended = env.reset(seed=episode), 0, 1, False
        while not ended and weight > 1e-4:
            state, reward, ended, _, _ = env.step(int(table[state].searchsorted(rng.random())))
            total, weight = total + weight * reward, weight * discount
        returns.append(total)
    return pytest.approx(np.mean(returns), abs=4 * np.std(returns) / episodes**0.5 + 1e-3)


@pytest.mark.parametrize(
    ("name", "discount", "known"),
    [(TAXI, 0.99, 6.327464), ("CliffWalking-v1", 1, -13), ("FrozenLake-v1", 0.95, None)],
)
def test_a_toy_text_models_values_are_those_of_real_rollouts(name, discount, known):
    env = gymnasium.make(name)
    solution = solvers.solve(games.from_gymnasium(env, discount=discount))
    assert solution.start_values[0] == mean_return(
        env.unwrapped, solution.policies[0], discount, 1000
    )
    assert known is None or solution.start_values[0] == pytest.approx(known, abs=1e-6)


@pytest.mark.parametrize(
    ("env", "message"),
    [
        (gymnasium.make("Blackjack-v1"), "no table P"),
        (gymnasium.make(TAXI, fickle_passenger=True), "incomplete"),
        (
            gymnasium.wrappers.ClipReward(gymnasium.make(TAXI), -1, 1),
            "ignores its wrapper ClipReward",
        ),
    ],
)
def test_a_model_that_would_be_wrong_is_refused(env, message):
    with pytest.raises(ValueError, match=message):
        games.from_gymnasium(env, discount=0.9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CATALOG)
def test_every_game_passes_gymnasiums_checker(name):
    game = CATALOG[name]()
    check_env(games.to_gymnasium(game, player=game.n_players - 1), skip_render_check=True)


def test_an_exported_seat_earns_the_games_value():
    game = ragged_game(0, 3, ending=0.3)
    policies = game.profile(random_policies(game, 0))
    env = games.to_gymnasium(game, player=1, opponents=policies)
    assert solvers.evaluate(game, policies).start_values[1] == mean_return(
        env, policies[1], game.discount, 3000
    )


def test_masks_truncation_and_bad_actions():
    env = games.to_gymnasium(games.inventory(3, demand=[1]), episode_length=2)
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [1, 1, 1, 1]
    *result, info = env.step(2)
    assert (result, info["action_mask"].tolist()) == ([2, -10, False, False], [1, 1, 0, 0])
    with pytest.raises(ValueError, match="outside its action space"):
        env.step(4)
    assert env.step(0)[2:4] == (False, True)
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(0)
