"""Errors, and the checks of arguments that raise them."""

import importlib
import math
import numbers
from collections.abc import Collection
from types import ModuleType


class SeqgrainError(ValueError):
    """Bad input. The message names the cause."""


class SeqgrainWarning(UserWarning):
    """Input that is valid, but probably not what was meant."""


def whole_number(name: str, value: object, low: int, high: int = 2**63 - 1) -> int:
    if isinstance(value, numbers.Integral) and low <= int(value) <= high:
        return int(value)
    limits = f"{low} or more" if high == 2**63 - 1 else f"from {low} to {high:,}"
    raise SeqgrainError(f"{name} must be a whole number, {limits}, not {value!r}")


def real_number(name: str, value: object, low: float, high: float = math.inf) -> float:
    if isinstance(value, numbers.Real) and math.isfinite(value) and low <= float(value) <= high:
        return float(value)
    limits = f"{low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
    raise SeqgrainError(f"{name} must be a finite number, {limits}, not {value!r}")


def one_of[Option: str](name: str, value: Option, options: Collection[str]) -> Option:
    if value not in options:
        raise SeqgrainError(f"{name} must be one of {', '.join(options)}, not {value!r}")
    return value


def optional_module(module: str, purpose: str, package: str) -> ModuleType:
    """Imports a module that only some features need, or says how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        message = f"{purpose} needs {package}; install it with: pip install {package}"
        raise SeqgrainError(message) from error
