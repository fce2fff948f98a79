"""Facts about this build and this machine."""

from . import _native

__version__: str = _native.VERSION


def simd_level() -> str:
    """Tells which vector instructions are in use. The variable SEQGRAIN_SIMD can name lesser ones.

    Returns:
        A name such as "avx2".

    Examples:
        >>> bool(sg.simd_level())
        True
    """
    return _native.simd_levels()[0]
