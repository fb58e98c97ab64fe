"""What has been seen to follow each entry of a table: a mean reward, and counts of next states."""

import math
from typing import NamedTuple

import numpy as np

from games.compilation import compiled
from games.storage.flat import END, Floats, Integers
from games.storage.transitions import Sparse
from marl.agent import Seat
from marl.learners.memory import Within, counts, finite

# The columns of `Experience.links`. Link 0 stands for none, and counts the links in use.
ENTRY, NEXT_STATE, COUNT, NEXT_LINK = range(4)


@compiled
class Experience(NamedTuple):
    """Each entry has a linked list of next states, since compiled code cannot grow an array."""

    visits: Integers  # [entry]
    rewards: Floats  # [entry], the mean
    squares: Floats  # [entry], of the rewards' deviations from it, added up
    spread: Floats  # [entry]: 1 / sqrt(visits), which each backup needs
    first_link: Integers  # [entry]
    links: Integers

    def are_kept(self) -> bool:
        return len(self.visits) > 0

    def record(self, entry: int, reward: float, next_state: int) -> bool:
        """Return whether there was room for it."""
        links, link = self.links, self.first_link[entry]
        while link and links[link, NEXT_STATE] != next_state:
            link = links[link, NEXT_LINK]
        if not link:
            link = links[0, COUNT] + 1
            if link == len(links):
                return False
            links[link, ENTRY], links[link, NEXT_STATE] = entry, next_state
            links[link, NEXT_LINK] = self.first_link[entry]
            links[0, COUNT] = self.first_link[entry] = link
        links[link, COUNT] += 1
        self.visits[entry] += 1
        self.spread[entry] = 1 / math.sqrt(self.visits[entry])
        deviation = reward - self.rewards[entry]
        self.rewards[entry] += deviation / self.visits[entry]
        self.squares[entry] += deviation * (reward - self.rewards[entry])
        return True

    def future(self, entry: int, values: Floats) -> float:
        """The mean of `values[state]` over what has followed an entry that was tried."""
        total, link = 0.0, self.first_link[entry]
        while link:
            if self.links[link, NEXT_STATE] != END:
                total += self.links[link, COUNT] * values[self.links[link, NEXT_STATE]]
            link = self.links[link, NEXT_LINK]
        return total * self.spread[entry] * self.spread[entry]

    def learned_within(self, n_states: int) -> dict[str, object]:
        last, unbounded = np.arange(len(self.links)), np.full(len(self.links), 2**62)
        unbounded[0] = last[-1]
        # Each link leads to an earlier one, so no list goes round in a circle.
        by_column = len(self.visits) - 1, n_states - 1, unbounded, np.maximum(last - 1, 0)
        most = np.column_stack(np.broadcast_arrays(*by_column))
        return {
            "visits": counts(self.visits),
            "rewards": finite(self.rewards),
            "squares": self.squares,
            "spread": Within(self.spread, 0, 1),
            "first_link": Within(self.first_link, 0, last[-1]),
            "links": Within(self.links, [0, END, 0, 0], most),
        }

    def transitions(self, n_states: int) -> Sparse:
        """Sparse `[entry, next_state]`, with a last column for the end of the episode."""
        from scipy import sparse

        used = self.links[1 : self.links[0, COUNT] + 1]
        places = used[:, ENTRY], used[:, NEXT_STATE] % (n_states + 1)
        shape = len(self.visits), n_states + 1
        return sparse.csr_array((used[:, COUNT].astype(float), places), shape)


def new_experience(seat: Seat, n_entries: int) -> Experience:
    n_links = min(max(seat.outline.n_outcomes, 2**16), n_entries * (seat.n_states + 1))
    visits, first_link = np.zeros((2, n_entries), np.int64)
    rewards, squares, spread = np.zeros((3, n_entries))
    links = np.zeros((n_links + 1, 4), np.int64)
    return Experience(visits, rewards, squares, spread, first_link, links)
