"""Facts about this build and this machine."""

from . import _native

__version__: str = _native.VERSION


def simd_level() -> str:
    """The instruction set in use. The variable SEQGRAIN_SIMD can name a lesser one."""
    return _native.simd_levels()[0]
