"""The constraints of a correlated equilibrium: nobody gains by disobeying a recommendation."""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled, inlined
from games.storage.flat import Floats, Integers
from solvers.stage.kernels.certificate import allowance, extremes, likeliest, scale
from solvers.stage.kernels.objectives import MAXIMUM, MINIMUM, WELFARE


@compiled
class Incentives(NamedTuple):
    """A one-state game. In a `coarse` equilibrium, players hear nothing before they decide to obey."""

    payoffs: Floats  # [player, joint action]
    sizes: Integers  # [player]
    coarse: bool

    def messages(self, player: int) -> int:
        """How many things the player may hear."""
        return 1 if self.coarse else self.sizes[player]

    def stride(self, player: int) -> int:
        run = 1
        for later in range(player + 1, len(self.sizes)):
            run *= self.sizes[later]
        return run

    def write_gains(self, player: int, heard: int, instead: int, gains: Floats) -> bool:
        """By joint action, the gain from playing `instead` on hearing `heard`. Is any positive?"""
        size, run, tempted = self.sizes[player], self.stride(player), False
        for joint in range(len(gains)):
            gains[joint] = 0.0
        for told in range(size) if self.coarse else range(heard, heard + 1):
            for first in range(told * run, len(gains), size * run):
                for joint in range(first, first + run):
                    swapped = joint + (instead - told) * run
                    gains[joint] = self.payoffs[player, swapped] - self.payoffs[player, joint]
                    tempted |= gains[joint] > 0
        return tempted

    def regret(self, player: int, distribution: Floats, scratch: Floats) -> float:
        total = 0.0
        for heard in range(self.messages(player)):
            most = 0.0
            for instead in range(self.sizes[player]):
                if self.write_gains(player, heard, instead, scratch):
                    most = max(most, dot(scratch, distribution))
            total += most
        return total

    def passes_fine_check(self, distribution: Floats, unit: float, gains: Floats) -> bool:
        """Whether no deviation gains, on the scale of the payoffs that it and obedience meet."""
        low, high = extremes(self.payoffs)
        for player in range(len(self.sizes)):
            centre, met = self.payoffs[player, likeliest(distribution)], 0.0
            for joint in range(len(gains)):
                met += distribution[joint] * abs(self.payoffs[player, joint] - centre)
            for heard in range(self.messages(player)):
                for instead in range(self.sizes[player]):
                    if self.write_gains(player, heard, instead, gains):
                        gain, stakes = 0.0, met
                        for joint in range(len(gains)):
                            term = distribution[joint] * gains[joint]
                            gain, stakes = gain + term, stakes + abs(term)
                        if gain > allowance(0.5 * max(stakes, unit), centre, low, high):
                            return False
        return True

    def is_pure_equilibrium(self, joint: int) -> bool:
        run = 1
        for player in range(len(self.sizes) - 1, -1, -1):
            size = self.sizes[player]
            first = joint - joint // run % size * run
            for swapped in range(first, first + size * run, run):
                if self.payoffs[player, swapped] > self.payoffs[player, joint]:
                    return False
            run *= size
        return True


@inlined
def scale_for(objective: int, payoffs: Floats, own_scales: Floats, aims: Floats) -> tuple[int, int]:
    """Scale `payoffs` for each player alone, and write what `objective` wants to `aims`.

    The aims come in groups, and the objective is the best group's least aim. Return their shape.
    """
    n_players, n_joints = payoffs.shape
    for player in range(n_players):
        own = block(payoffs, player * n_joints, (1, n_joints))
        low, high = extremes(own)
        scale(own, low, high, block(own_scales, player * n_joints, (1, n_joints)))
    low, high = extremes(payoffs)
    scale(payoffs, low, high, aims)
    if objective == MINIMUM:
        return 1, n_players
    if objective == MAXIMUM:
        return n_players, 1
    for joint in range(n_joints):
        for player in range(1, n_players):
            aims[0, joint] += aims[player, joint]
        aims[0, joint] = (
            aims[0, joint] / n_players if objective == WELFARE else own_scales[objective, joint]
        )
    return 1, 1


@inlined
def least_aim(aims: Floats, distribution: Floats) -> float:
    least = np.inf
    for aim in range(len(aims)):
        least = min(least, dot(aims[aim], distribution))
    return least


@inlined
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total
