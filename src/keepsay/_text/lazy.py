"""Regular expressions that are compiled when first used. Compiling them all takes longer than a search."""

import re
from typing import Any, cast


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Use its methods. The functions of `re` do not take it."""
    return cast(re.Pattern[str], _Uncompiled(pattern, flags))


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        # The compiled pattern's own method is kept, so later calls cost nothing extra.
        found = self.__dict__[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found
