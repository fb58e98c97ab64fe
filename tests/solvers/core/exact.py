"""Small, badly scaled MDPs and games of turns, and their values in exact fractions.

Every deterministic policy is tried. Nothing here shares code with the solvers.
"""

import itertools
import math
from fractions import Fraction

import numpy as np

import games

UNDEFINED = None


def nasty_game(seed, n_players, discount):
    """Probabilities go down to 1e-9, and rewards from 1e-6 to 1e12. Many loops pay nothing."""
    rng = np.random.default_rng(seed)
    n, free, ending = rng.integers(1, 6), rng.choice([0, 0.5, 0.8]), rng.choice([0, 0.15, 0.4])
    sizes = [[1.0, 2.0], 10.0 ** rng.uniform(-6, 12, 2), 10.0 ** rng.uniform(-6, 12, 9)][seed % 3]
    owner, losing = rng.integers(n_players, size=n), rng.choice([0, 0.5, 0.9, 1])

    def law():
        rare = [rng.choice([1e-9, 1e-9, 1e-5, 0.1, 0.25]) for _ in range(rng.integers(3))]
        found, is_free = [], rng.random() < free
        for chance in (*rare, 1 - sum(rare)):
            ends = rng.random() < ending
            reward = (
                rng.choice(sizes) * (-1 if rng.random() < losing else 1) * (ends or not is_free)
            )
            found.append(
                (chance, None if ends else int(rng.integers(n)), [reward, -reward][:n_players])
            )
        return found

    laws = [[law() for _ in range(rng.integers(1, 4 if n < 4 else 3))] for _ in range(n)]
    return games.Game.from_rules(
        dict.fromkeys(range(n), 1 / n),
        lambda s: [range(len(laws[s]) if owner[s] == one else 1) for one in range(n_players)],
        lambda s, joint_action: laws[s][max(joint_action)],
        discount=discount,
    )


def rows_of(game):
    """By state, the sign of whoever chooses, and each action's reward and chances of next states."""
    found = []
    for state in game.states:
        legal, rows = game.legal_actions(state), []
        for joint_action in itertools.product(*legal):
            outcomes = game.outcomes_of(state, joint_action)
            total = sum(Fraction(chance) for chance, _, _ in outcomes)
            reward, moves = 0, [Fraction(0)] * game.n_states
            for chance, to, paid in outcomes:
                reward += Fraction(chance) / total * Fraction(paid[0])
                if to is not None:
                    moves[game.index(to)] += Fraction(chance) / total
            rows.append((reward, moves))
        found.append((-1 if len(legal[0]) < len(rows) else 1, rows))
    return found


def keeping_to(rows, policy, sign):
    """With that side's states left only the mixture that its policy plays."""
    found = []
    for (own, options), state in zip(rows, policy.space.states):
        if own == sign and len(options) > 1:
            chances = {action: Fraction(chance) for action, chance in policy[state].items()}
            played = [(chance / sum(chances.values()), options[a]) for a, chance in chances.items()]
            moves = [sum(p * row[1][to] for p, row in played) for to in range(len(rows))]
            options = [(sum(p * row[0] for p, row in played), moves)]
        found.append((own, options))
    return found


def _solved(matrix, right):
    system = [[*row, Fraction(entry)] for row, entry in zip(matrix, right)]
    for column in range(len(system)):
        pivot = next(row for row in range(column, len(system)) if system[row][column])
        system[column], system[pivot] = system[pivot], system[column]
        top = [Fraction(entry) / system[column][column] for entry in system[column]]
        system = [[a - row[column] * b for a, b in zip(row, top)] for row in system]
        system[column] = top
    return [row[-1] for row in system]


def _totals(moves, rewards, known, discount=1):
    """The states in `known` have those values."""
    states = range(len(moves))
    matrix = [
        [(s == t) - discount * moves[s][t] * (s not in known) for t in states] for s in states
    ]
    return _solved(matrix, [known.get(s, rewards[s]) for s in states])


def _classes(moves):
    """What each state can reach, and the classes that are never left."""
    states = range(len(moves))
    reach = [{s, *(t for t in states if moves[s][t])} for s in states]
    for via, s in itertools.product(states, states):
        reach[s] |= reach[via] if via in reach[s] else set()
    closed = (s for s in states if all(s in reach[t] and sum(moves[t]) == 1 for t in reach[s]))
    return reach, {tuple(sorted(reach[s])) for s in closed}


def _shares(moves, members):
    balance = [[moves[s][t] - (s == t) for s in members] for t in members[1:]]
    return dict(zip(members, _solved([[1] * len(members), *balance], [1] + [0] * len(balance))))


def average_values(rewards, moves):
    known = {}
    for members in _classes(moves)[1]:
        gain = sum(share * rewards[s] for s, share in _shares(moves, members).items())
        known |= dict.fromkeys(members, gain)
    return _totals(moves, [0] * len(moves), known)


def bias(rewards, moves):
    surplus = [reward - gain for reward, gain in zip(rewards, average_values(rewards, moves))]
    relative = _totals(moves, surplus, {members[0]: 0 for members in _classes(moves)[1]})
    return [own - mean for own, mean in zip(relative, average_values(relative, moves))]


def total_values(rewards, moves, discount):
    if discount < 1:
        return _totals(moves, rewards, {}, Fraction(discount))
    (reach, classes), gains = _classes(moves), average_values(rewards, moves)
    values = _totals(moves, rewards, dict.fromkeys(itertools.chain(*classes), 0))
    for s in range(len(moves)):
        signs = {
            np.sign(gains[t])
            for members in classes
            for t in members
            if t in reach[s] and rewards[t]
        }
        if signs:
            values[s] = int(signs.pop()) * math.inf if signs in ({1}, {-1}) else UNDEFINED
    return values


def optimal_values(rows, chain_values, undefined=-math.inf):
    """By state, the most that the first player can secure."""
    own, other = (
        [range(len(row) if sign == side else 1) for sign, row in rows] for side in (1, -1)
    )

    def values(first, second):
        played = [options[a + b] for (_, options), a, b in zip(rows, first, second)]
        return [undefined if one is UNDEFINED else one for one in chain_values(*zip(*played))]

    def secured(first):
        return list(map(min, zip(*(values(first, one) for one in itertools.product(*other)))))

    return list(map(max, zip(*map(secured, itertools.product(*own)))))


def horizon_values(rows_by_step, discount, terminal):
    values = list(map(Fraction, terminal))
    for rows in reversed(rows_by_step):
        values = [
            sign
            * max(sign * (r + Fraction(discount) * np.dot(moves, values)) for r, moves in options)
            for sign, options in rows
        ]
    return values
