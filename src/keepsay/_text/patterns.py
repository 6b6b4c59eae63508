"""Patterns that come from a user or a model."""

from typing import Any

from keepsay._base.errors import InputError


def compile_pattern(pattern: str) -> Any:
    """For matching in any case. RE2 never backtracks, so no pattern can make it hang."""
    import re2

    options = re2.Options()
    options.case_sensitive, options.log_errors, options.never_capture = False, False, True
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise InputError(
            f"The pattern {pattern!r} is not an RE2 expression, which has no lookarounds or back-references."
        ) from error
