"""Random numbers that compiled and interpreted code draw alike, with no global state."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from games.compilation import block, compiled, kernel
from games.storage.flat import Floats, Layout


@compiled
class Stream(NamedTuple):
    """NumPy's SFC64 generator as a bare array, which inlines into a loop and is easy to store."""

    words: NDArray[np.uint64]

    def random(self) -> float:
        """A number from [0, 1)."""
        return _next_number(self.words)

    def below(self, size: int) -> int:
        """A whole number from 0 to `size - 1`."""
        return int(self.random() * size)

    def choose(self, weights: Floats) -> int:
        """An index, drawn in proportion to `weights`."""
        total = 0.0
        for weight in weights:
            total += weight if weight >= 0 else np.nan
        if not 0 < total < np.inf:
            raise ValueError("weights must be finite and at least 0, and not all 0")
        return self.explore(weights, 0.0, total)

    def explore(self, weights: Floats, exploration: float = 0.0, total: float = 1.0) -> int:
        """Like `choose`, for weights known to sum to `total`, but uniform with chance `exploration`."""
        size = len(weights)
        left, floor, scale, chosen = self.random(), exploration / size, (1 - exploration) / total, 0
        for index in range(size - 1):  # counting rather than breaking spares a mispredicted branch
            left -= floor + scale * weights[index]
            chosen += left >= 0
        return chosen

    def part(self, layout: Layout, weights: Floats, player: int, state: int) -> int:
        """Draw one of the state's joint actions, and return the position of the player's action in it."""
        first, last = layout.joint_start[state], layout.joint_start[state + 1]
        joint = self.explore(block(weights, first, (last - first,)))
        return joint // layout.stride(player, state) % layout.size(player, state)

    def learned(self) -> dict[str, object]:
        return {"words": self.words}


def spawn_streams(seed: int, count: int) -> list[Stream]:
    sequences = np.random.SeedSequence(seed).spawn(count)
    return [Stream(np.random.SFC64(one).state["state"]["state"]) for one in sequences]


@kernel
def _next_number(words: NDArray[np.uint64]) -> float:
    a, b, c, counter = words[0], words[1], words[2], words[3]
    output = a + b + counter
    words[0] = b ^ (b >> np.uint64(11))
    words[1] = c + (c << np.uint64(3))
    words[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + output
    words[3] = counter + np.uint64(1)
    return np.int64(output >> np.uint64(11)) * 2.0**-53
