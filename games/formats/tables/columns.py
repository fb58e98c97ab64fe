"""Which columns of a game's table hold what."""

import re

from games.formats.tables.sheets import Sheet

DISCOUNT_ROW = "delta"

_NUMBER_OR_TRUTH = re.compile(r"[-+0-9.,/%eE ]*[0-9]%?|true|yes", re.IGNORECASE)
# The names of columns that must not be ignored, their cells that change nothing, and the advice.
_MEANINGFUL = [
    (r"^(ini?t|inti)", set(), "the chances of starting go under 'initial'"),
    (
        r"prob(?!lem)|chance|likelihood|^(p|pr|weight)$|^pr?[_ (]",
        {"1", "1.0", "100%"},
        "probabilities go under to_state, as 'state: probability, ...'",
    ),
    (r"^(discount( factor)?|gamma|delta)$", set(), f"the discount goes in a row {DISCOUNT_ROW!r}"),
    (r"^(done|terminal|terminated)$", {"0"}, "an empty to_state ends the game"),
]


class Columns:
    """Their places in the header. Those with other names are left alone, as notes."""

    def __init__(self, sheet: Sheet) -> None:
        self._header = sheet.header
        (self.state,) = self._named("state")
        self.to_state, self.initial = self._named("to_state"), self._named("initial", "start")
        actions, rewards, self.phi = map(self._with_prefix, ("a_", "u_", "phi_"))
        rewards = {player.lower(): column for player, column in rewards.items()}
        if not actions or sorted(rewards) != sorted(map(str.lower, actions)):
            raise ValueError(
                f"each player needs one column a_<player> and one u_<player>, but it has {sheet.header}"
            )
        if bool(self.to_state) == bool(self.phi):
            raise ValueError(
                "it needs either a column to_state, or a column phi_<state> for each state"
            )
        are_numbered = all(map(str.isdecimal, actions))
        self.players = sorted(actions, key=int) if are_numbered else list(actions)
        self.actions = [actions[player] for player in self.players]
        self.rewards = [rewards[player.lower()] for player in self.players]

        in_use = {self.state, *self.to_state, *self.phi.values(), *self.initial}
        in_use.update(self.actions, self.rewards)
        sheet.require_usable(in_use)
        for column, name in enumerate(sheet.header):
            if column not in in_use:
                _require_harmless(name, set(sheet.columns[column]))

    def _named(self, *names: str) -> list[int]:
        """The one column with such a name, or none."""
        found = [column for column, name in enumerate(self._header) if name.lower() in names]
        if len(found) > 1:
            raise ValueError(f"it has two columns {names[0]}")
        return found

    def _with_prefix(self, prefix: str) -> dict[str, int]:
        found: dict[str, int] = {}
        for column, name in enumerate(self._header):
            if name.lower().startswith(prefix):
                label = name[len(prefix) :].strip()
                if label in found:
                    raise ValueError(f"it has two columns {name}")
                found[label] = column
        return found


def _require_harmless(name: str, cells: set[str]) -> None:
    for pattern, harmless, advice in _MEANINGFUL:
        is_meant = re.search(pattern, name, re.IGNORECASE) and "note" not in name.lower()
        if is_meant and any(map(_NUMBER_OR_TRUTH.fullmatch, cells - harmless)):
            raise ValueError(
                f"the column {name!r} would be ignored, since {advice}; move its numbers "
                f"there, or call it 'note {name}'"
            )
