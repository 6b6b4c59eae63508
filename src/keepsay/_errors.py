"""The one exception tree. A message says what was wrong and what to do next."""


class KeepsayError(Exception):
    """Base of every error that Keepsay raises on purpose."""


class InputError(KeepsayError, ValueError):
    """An argument or a file cannot be used as given. Nothing was changed."""


class NotFoundError(KeepsayError, LookupError):
    """This user's memory holds nothing with that id."""


class ConflictError(KeepsayError):
    """The change was based on a state that is no longer current."""


class StoreError(KeepsayError):
    """The store cannot be opened, read or written."""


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
        super().__init__(f'{feature} needs the "{extra}" extra. In your Keepsay clone, run: pip install ".[{extra}]"')
