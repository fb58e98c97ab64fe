"""PettingZoo has no release for Python 3.15. Anywhere else, its absence is a failure."""

import sys
from importlib.util import find_spec

import pytest

LACKS_PETTINGZOO = sys.version_info >= (3, 15) and not find_spec("pettingzoo")


def require_pettingzoo():
    if LACKS_PETTINGZOO:
        pytest.skip("PettingZoo has no release for this Python", allow_module_level=True)
