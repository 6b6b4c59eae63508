"""The one exception tree. A message says what was wrong and what to do next."""

import re
import sys


class KeepsayError(Exception):
    """Base of every error that Keepsay raises on purpose."""


class InputError(KeepsayError, ValueError):
    """An argument or a file cannot be used as given. Nothing was changed."""


class NotFoundError(KeepsayError, LookupError):
    """This user's memory holds nothing with that id."""


class ConflictError(KeepsayError):
    """The change was based on a state that is no longer current."""


class QuotaError(KeepsayError):
    """The write would take the user past their quota, so it was not stored."""


class StoreError(KeepsayError):
    """The store cannot be opened, read or written."""


class ExplainedStoreError(StoreError):
    """`explanation` says what to do without saying where the store is, so a server's clients may read it."""

    def __init__(self, message: str, *, explanation: str = "") -> None:
        super().__init__(message)
        self.explanation = explanation


class ModelError(KeepsayError):
    """An embedder or a language model is unavailable, or gave an unusable reply."""

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class BudgetError(ModelError):
    """The day's model budget is spent. Work that needs the model waits; it has not failed."""


class VaultError(KeepsayError):
    """The vault's key is missing or wrong. The rest of memory stays usable."""


class MissingExtraError(KeepsayError):
    """A feature needs packages that are not installed."""

    def __init__(self, extra: str, feature: str) -> None:
        super().__init__(f"{feature} needs the extra keepsay[{extra}]. Install it with `{install_command(extra)}`.")


def for_clients(error: KeepsayError) -> str:
    """The message for somebody who does not run the store. A driver's own words name its host, port and role."""
    if not isinstance(error, StoreError):
        return str(error)
    explanation = error.explanation if isinstance(error, ExplainedStoreError) else ""
    return explanation or "The store cannot be used just now. Try again; the server's log says why."


def install_command(extra: str) -> str:
    """It names this Python and the extra's own packages, so it works wherever Keepsay was installed from."""
    from importlib.metadata import distributions

    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if not (ours := next(iter(distributions(name="keepsay")), None)):
        return f'{python} -m pip install ".[{extra}]"'
    # An environment that uv made has no pip.
    is_uv = (ours.read_text("INSTALLER") or "").strip() == "uv"
    pip = f"uv pip install --python {python}" if is_uv else f"{python} -m pip install"
    wanted = (each.partition(";")[0] for each in ours.requires or () if re.search(rf"extra == .{extra}\b", each))
    return " ".join([pip, *(f'"{each}"' for each in wanted)])
