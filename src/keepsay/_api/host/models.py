"""Choosing a running server's language model and languages."""

import threading
from dataclasses import dataclass

from keepsay._api.host.health import trial_reply
from keepsay._api.memory import Memory
from keepsay._base import checks
from keepsay._base.errors import ConflictError, KeepsayError, for_clients
from keepsay._base.settings import OFF
from keepsay._extract import languages
from keepsay._models import hub
from keepsay._models.hub import Download
from keepsay._models.llm import LLM
from keepsay._models.llm_hosted import open_llm

TEST_SECONDS = 60


@dataclass(frozen=True, kw_only=True)
class Models:
    """`pinned` are the settings that a flag or a variable gives, which will hold again after a restart.

    The store is `switching` while its other languages download. `problem` says why the last switch failed.
    """

    llm: str | None
    multilingual: bool
    pinned: list[str]
    switching: bool
    problem: str | None
    downloads: list[Download]


class ModelChooser:
    """A choice holds at once for every user of this process."""

    def __init__(self, memory: Memory) -> None:
        self._runtime = memory._user_store.runtime
        named = self._runtime.settings.get("llm")
        self._spec = named if isinstance(named, str) and self._runtime.llm else None
        self._key: str | None = self._runtime.settings.json("llm_keys").get(self._spec or "")
        self._switching = threading.Lock()
        self._problem: str | None = None

    def state(self, *, with_address: bool) -> Models:
        runtime = self._runtime
        name = runtime.llm.name if runtime.llm else None
        pinned = ["llm"] * runtime.settings.is_overridden("llm")
        return Models(
            llm=(self._spec or name) if with_address else name,
            multilingual=languages.chosen(runtime) == languages.MULTILINGUAL,
            pinned=pinned + ["multilingual"] * (runtime.settings.get("multilingual") is not None),
            switching=self._switching.locked(),
            problem=self._problem,
            downloads=hub.downloads(),
        )

    def test_llm(self, spec: str, key: str | None) -> str:
        """Gives the model's answer to one short question. Nothing is changed."""
        llm = self._open(spec, self._key_for(spec, key), timeout=TEST_SECONDS)
        return trial_reply(llm)[: checks.MAX_LABEL_CHARACTERS]

    def choose_llm(self, spec: str | None, key: str | None) -> None:
        """It is saved in the config file, unless a flag or a variable would override that."""
        spec = None if spec == OFF else spec
        key = self._key_for(spec, key) if spec else None
        llm = self._open(spec, key) if spec else None
        if not self._runtime.settings.is_overridden("llm"):
            self._runtime.settings.save(llm=spec, llm_keys={spec: key} if key else None)
        self._runtime.llm, self._spec, self._key = llm, spec, key

    def choose_languages(self, multilingual: bool) -> None:
        """Returns at once. The store changes over only when the models are there, since a download may fail."""
        if not self._switching.acquire(blocking=False):
            raise ConflictError("The languages are being changed already. Wait until that is done.")
        self._problem = None
        threading.Thread(target=self._switch, args=(multilingual,), name="keepsay-languages", daemon=True).start()

    def _switch(self, multilingual: bool) -> None:
        runtime = self._runtime
        try:
            if multilingual and (runtime.understanding or not runtime.settings.get("embedder")):
                languages.download(languages.MULTILINGUAL)
            languages.choose(runtime, multilingual)
            languages.follow(runtime)
        except KeepsayError as error:
            self._problem = for_clients(error)
        finally:
            self._switching.release()

    def _key_for(self, spec: str, given: str | None) -> str | None:
        """A key goes only to the model that it was given for, so naming another address cannot draw one out."""
        if given:
            return checks.label("key", given.strip())
        return self._key if spec == self._spec else OFF if "@" in spec else None

    def _open(self, spec: str, key: str | None, **options: object) -> LLM:
        return open_llm(checks.label("llm", spec), self._runtime.settings.json("llm_options") | options, key)
