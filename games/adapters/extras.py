"""Importing what comes only with one of the package's extras."""

import importlib
from types import ModuleType


def imported(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error}; it comes with the extra [{extra}] of markov-games"
        ) from None
