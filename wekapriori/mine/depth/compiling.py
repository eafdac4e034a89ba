"""How Numba compiles the kernels: once, into its cache, and to run without Python's lock."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.options import DefaultOptions

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# The kernels allocate nothing, and counting references to arrays would take a third of their time.
# Numba does not promise to keep this option.
if hasattr(DefaultOptions, "_nrt"):
    _OPTIONS["_nrt"] = False


def kernel(function: Function) -> Function:
    """A function that Python calls. It is compiled in each process if no folder can be written."""
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        return njit(**_OPTIONS)(function)


def step(function: Function) -> Function:
    """A function that only kernels call. It is cached with them, until their own file changes."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, njit(**options)(function))
