"""Values as NumPy and DataFrames hand them over."""

import math
import numbers


def is_missing(value: object) -> bool:
    """Whether `value` is an empty cell: None, NaN, or pandas' NA or NaT."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, numbers.Real) and math.isnan(value)
