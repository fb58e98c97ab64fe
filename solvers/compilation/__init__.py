"""All the glue to numba. Other modules use these names and import nothing from numba.

Kernels compile without reference counting, which would cost several times their work when they
pass tuples of arrays around. So they cannot allocate: their callers hand them working space.
"""

from numba import objmode

from games.storage import Layout
from solvers.compilation import lanes
from solvers.compilation.addresses import at
from solvers.compilation.cache import is_ours
from solvers.compilation.clock import working_seconds
from solvers.compilation.decorators import (
    bound,
    compiled,
    fastest,
    gateway,
    if_offered,
    inlined,
    interpreted_only,
    is_compilable,
    kernel,
)
from solvers.compilation.signals import check_signals
from solvers.compilation.views import block

__all__ = [
    "at",
    "block",
    "bound",
    "check_signals",
    "compiled",
    "fastest",
    "gateway",
    "if_offered",
    "inlined",
    "interpreted_only",
    "is_compilable",
    "is_ours",
    "kernel",
    "lanes",
    "objmode",
    "working_seconds",
]

compiled(Layout)
