"""Gymnasium's spaces and observations, as labels."""

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

_MASK = "action_mask"


def label_of(observation: Any) -> Hashable:
    if type(observation) is int:
        return observation
    if isinstance(observation, np.ndarray | np.generic):
        observation = observation.tolist()
    if isinstance(observation, Mapping):
        parts = _without_mask(observation)
        return label_of(parts[0] if len(parts) == 1 else parts)
    return (
        tuple(map(label_of, observation)) if isinstance(observation, list | tuple) else observation
    )


def mask_of(observation: Any, info: Mapping[str, Any]) -> Any:
    in_observation = isinstance(observation, dict) and _MASK in observation
    return (observation if in_observation else info).get(_MASK)


def is_discrete(space: Any) -> bool:
    from gymnasium.spaces import Discrete

    return isinstance(space, Discrete)


def count(space: Any) -> float:
    """How many labels `listed` would give."""
    if parts := _parts(space):
        return math.prod(map(count, parts))
    return int(space.n) if is_discrete(space) else math.inf


def listed(space: Any) -> Sequence[Hashable]:
    if is_discrete(space):
        return range(int(space.start), int(space.start) + int(space.n))
    parts = list(map(listed, _parts(space)))
    is_lone = isinstance(space.spaces, Mapping) and len(parts) == 1
    return parts[0] if is_lone else tuple(itertools.product(*parts))


def is_continuous(space: Any) -> bool:
    if parts := _parts(space):
        return any(map(is_continuous, parts))
    return space.dtype is not None and np.issubdtype(space.dtype, np.floating)


def _parts(space: Any) -> Sequence[Any]:
    from gymnasium.spaces import Dict, Tuple

    if isinstance(space, Dict):
        return _without_mask(space.spaces)
    return space.spaces if isinstance(space, Tuple) else ()


def _without_mask(parts: Mapping[str, Any]) -> list[Any]:
    return [parts[key] for key in sorted(parts) if key != _MASK]
