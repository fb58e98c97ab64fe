"""Gymnasium's spaces and observations, as labels."""

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeIs

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from gymnasium.spaces import Discrete, Space

_MASK = "action_mask"


def label_of(observation: object) -> Hashable:
    if type(observation) is int:
        return observation
    if isinstance(observation, np.ndarray | np.generic):
        observation = observation.tolist()
    if isinstance(observation, Mapping):
        parts = _without_mask(observation)
        return label_of(parts[0] if len(parts) == 1 else parts)
    if isinstance(observation, list | tuple):
        return tuple(map(label_of, observation))
    return observation


def mask_of(observation: object, info: Mapping[str, ArrayLike]) -> ArrayLike | None:
    if isinstance(observation, dict) and _MASK in observation:
        return observation[_MASK]
    return info.get(_MASK)


def is_discrete(space: object) -> TypeIs[Discrete]:
    from gymnasium.spaces import Discrete

    return isinstance(space, Discrete)


def count(space: object) -> float:
    """How many labels `listed` would give."""
    if parts := _parts(space):
        return math.prod(map(count, parts))
    return int(space.n) if is_discrete(space) else math.inf


def listed(space: object) -> Sequence[Hashable]:
    if is_discrete(space):
        return range(int(space.start), int(space.start) + int(space.n))
    parts = list(map(listed, _parts(space)))
    is_lone = isinstance(space, Mapping) and len(parts) == 1
    return parts[0] if is_lone else tuple(itertools.product(*parts))


def is_continuous(space: Space) -> bool:
    if parts := _parts(space):
        return any(map(is_continuous, parts))
    return space.dtype is not None and np.issubdtype(space.dtype, np.floating)


def _parts(space: object) -> Sequence[Space]:
    from gymnasium.spaces import Dict, Tuple

    if isinstance(space, Dict):
        return _without_mask(space.spaces)
    return space.spaces if isinstance(space, Tuple) else ()


def _without_mask[T](parts: Mapping[str, T]) -> list[T]:
    return [parts[key] for key in sorted(parts) if key != _MASK]
