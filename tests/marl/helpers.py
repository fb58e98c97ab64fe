import marl


class Recorder:
    """A plain Python agent that passes everything on to another, and keeps the steps."""

    def __init__(self, agent):
        self.agent, self.steps = agent, []

    def act(self, state):
        return self.agent.act(state)

    def observe(self, step):
        self.steps.append(step)
        self.agent.observe(step)


def recorded(algorithm):
    return lambda seat: Recorder(algorithm(seat))


def random_steps(game, steps, **options):
    return marl.train(game, recorded(marl.random_play()), steps=steps, **options).agents[0].steps


def tables(agent, game):
    return [agent.action_values(state).tolist() for state in range(game.n_states)]
