"""All the glue to numba. Other modules use these names and import nothing from numba.

Kernels compile without reference counting, which would cost several times their work when they
pass tuples of arrays around. So they cannot allocate: their callers hand them working space.
"""

from numba import objmode

from games.compilation import lanes
from games.compilation.addresses import at
from games.compilation.cache import is_ours
from games.compilation.clock import working_seconds
from games.compilation.decorators import (
    bound,
    compiled,
    fastest,
    if_offered,
    inlined,
    interpreted_only,
    is_compilable,
    kernel,
    rare_path,
)
from games.compilation.signals import check_signals
from games.compilation.views import block
from games.storage.flat import Layout

__all__ = [
    "at",
    "block",
    "bound",
    "check_signals",
    "compiled",
    "fastest",
    "if_offered",
    "inlined",
    "interpreted_only",
    "is_compilable",
    "is_ours",
    "kernel",
    "lanes",
    "objmode",
    "rare_path",
    "working_seconds",
]

compiled(Layout)
