"""The element types of `--arg`, as NumPy stores them and as long doubles."""

import numpy as np

# Each real's storage, fraction bits, least normal exponent and largest value.
REALS = {
    "double": (np.float64, 52, -1022, np.finfo(np.float64).max),
    "float": (np.float32, 23, -126, np.finfo(np.float32).max),
    "half": (np.float16, 10, -14, 65504),
    "bfloat16": (np.uint16, 7, -126, 255 * 2.0**120),
    "float8_e4m3": (np.uint8, 3, -6, 448),
}
INTEGERS = {"char": np.int8, "uchar": np.uint8, "int": np.int32, "uint": np.uint32}

E4M3 = np.array(
    [(m + 8 * (e > 0)) * 2.0 ** (max(e, 1) - 10) for e in range(16) for m in range(8)][:-1]
    + [np.nan]
)


def spacing(element, values):
    """The distance between the type's numbers near each value."""
    if element in INTEGERS:
        return np.ones_like(values)
    _, fraction, least, _ = REALS[element]
    exponents = np.frexp(np.maximum(abs(values), 2.0**least))[1] - 1
    return np.ldexp(np.ones_like(values), exponents - fraction)


def largest(element):
    return np.iinfo(INTEGERS[element]).max if element in INTEGERS else REALS[element][3]


def encode(element, values):
    """Integers wrap around; reals are rounded to nearest, and kept within their range."""
    if element in INTEGERS:
        return np.floor(values).astype(np.int64).astype(INTEGERS[element])
    values = np.clip(values, -largest(element), largest(element))
    step = spacing(element, values)
    rounded = np.rint(values / step) * step
    if element == "bfloat16":
        return (rounded.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    if element == "float8_e4m3":
        return (np.searchsorted(E4M3[:-1], abs(rounded)) + 128 * (rounded < 0)).astype(np.uint8)
    return rounded.astype(REALS[element][0])


def decode(element, stored):
    if element == "bfloat16":
        stored = (stored.astype(np.uint32) << 16).view(np.float32)
    if element == "float8_e4m3":
        stored = np.concatenate([E4M3, -E4M3])[stored]
    return stored.astype(np.longdouble)
