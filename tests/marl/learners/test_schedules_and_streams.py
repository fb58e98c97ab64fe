import numpy as np
import pytest

import games
import marl
from games.play.streams import spawn_streams


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (marl.exponential_decay(1, 0.01, steps=2), [1, 0.1, 0.01, 0.01]),
        (marl.linear_decay(0.5, 0.1, steps=2), [0.5, 0.3, 0.1, 0.1]),
        (marl.visit_decay(0.5, start=0.8, end=0.45), [0.8, 0.8 / 2**0.5, 0.8 / 3**0.5, 0.45]),
        (marl.visit_decay(1, delay=3), [1, 3 / 4, 3 / 5, 3 / 6]),
    ],
)
def test_a_learner_uses_the_scheduled_step_sizes(schedule, expected):
    game = games.mdp([[1]], [[[1]]], discount=0)
    algorithm = marl.q_learning(step_size=schedule)
    agent, used = algorithm(marl.seats(game)[0]), []
    for _ in expected:
        before = agent.action_values(0).item()
        agent.observe(marl.Step(0, (0,), (before + 1,), 0))
        used.append(agent.action_values(0).item() - before)
    assert used == pytest.approx(expected)
    assert eval(repr(schedule), vars(marl)) == schedule


def test_a_stream_draws_what_numpy_would():
    stream = spawn_streams(7, 3)[2]
    generator = np.random.Generator(np.random.SFC64(np.random.SeedSequence(7).spawn(3)[2]))
    assert [stream.random() for _ in range(100)] == generator.random(100).tolist()


def test_a_stream_chooses_in_proportion_to_any_weights():
    stream, twin = spawn_streams(0, 1) + spawn_streams(0, 1)
    assert all(stream.choose(np.array([1, 3])) == (twin.random() >= 0.25) for _ in range(200))
    with pytest.raises(ValueError, match="weights must be"):
        stream.choose(np.zeros(2))
