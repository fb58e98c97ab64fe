"""Importing what comes only with one of the package's extras."""

import importlib
from typing import Any


def imported(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error}; it comes with the extra [{extra}] of markov-games"
        ) from None
