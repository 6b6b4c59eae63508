"""Opens a store with its models and its background thread, and closes them again."""

import weakref
from contextlib import ExitStack, suppress

from keepsay._base import checks
from keepsay._base.errors import StoreError
from keepsay._base.settings import OFF, Settings
from keepsay._extract import languages
from keepsay._extract.extractor import BuiltInExtractor
from keepsay._extract.understanding import Understanding
from keepsay._jobs.background import Background
from keepsay._log import limits, profile
from keepsay._log.derived import Derived
from keepsay._models.availability import Embedding
from keepsay._models.embedder import DEFAULT_EMBEDDER, Embedder, open_embedder
from keepsay._records.rederive import follow_extractor
from keepsay._runtime.caches import DEFAULT_MEGABYTES, Caches
from keepsay._runtime.metering import Budget, chosen_llm
from keepsay._runtime.saving import save_and_scrub
from keepsay._runtime.tracing import Tracer
from keepsay._runtime.user_store import Runtime, UserStore
from keepsay._store.database import Database
from keepsay._store.directory import Directory
from keepsay._vault.hooks import VaultGuard


class OpenStore:
    """Closed by `close`, when nothing that uses it is left, or when the program ends."""

    def __init__(self, settings: Settings, *, background: bool) -> None:
        limits.of_store(settings)
        embedding, llm, budget = Embedding(_embedder(settings)), chosen_llm(settings), Budget.of(settings)
        understanding = None if settings.get("understanding") == OFF else Understanding()
        multilingual = settings.flag("multilingual")
        caches = Caches(settings.number("cache_mb", DEFAULT_MEGABYTES))
        steering = profile.steering_in(settings)
        database = Database(settings.store)
        with ExitStack() as on_failure:
            on_failure.callback(database.close)
            directory = Directory(database)
            on_failure.callback(directory.close)
            self.runtime = Runtime(
                directory,
                settings,
                embedding,
                llm,
                budget,
                BuiltInExtractor(),
                understanding,
                VaultGuard(),
                _derived,
                caches,
                Tracer(is_on=bool(settings.flag("tracing"))),
                steering=steering,
            )
            if multilingual is not None:
                languages.choose(self.runtime, multilingual)
            languages.follow(self.runtime)
            on_failure.pop_all()
        self.background = Background(self.runtime)
        self.close = weakref.finalize(self, _close, self.background, self.runtime)
        if background:
            self.background.start()

    def user_store(self, user: str, shared: object = (), *, brief: bool = False) -> UserStore:
        user_store = UserStore(self.runtime, user, keeps_open=self, brief=brief)
        user_store.read_with(checks.shared_names(shared, user))
        if not brief:  # A request leaves these to its writes and to upkeep, so opening it needs no database.
            with suppress(StoreError):  # A store that cannot be written now can still be read, and upkeep tries again.
                follow_extractor(user_store)
                profile.renew_steering(user_store)
        self.background.serve(user)
        return user_store


def _close(background: Background, runtime: Runtime) -> None:
    background.stop()
    database = runtime.database
    try:
        if database.path and database.path.exists():
            save_and_scrub(runtime)
    finally:
        runtime.directory.close()
        runtime.tracer.close()


def _derived() -> list[Derived]:
    from keepsay._api.derived import DERIVED  # It imports every feature, which only a write needs.

    return DERIVED


def _embedder(settings: Settings) -> Embedder | None:
    chosen = settings.get("embedder") or DEFAULT_EMBEDDER
    if hasattr(chosen, "embed"):
        return chosen  # type: ignore[return-value]
    return None if chosen == OFF else open_embedder(str(chosen))
