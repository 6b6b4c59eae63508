"""Health checks. Each raises a KeepsayError that says how to mend what is wrong."""

from keepsay._api.memory import Memory
from keepsay._base.errors import StoreError
from keepsay._models.llm import LLM, Message
from keepsay._store import integrity, properties
from keepsay._vault import store as vault_store
from keepsay._vault.keyring import open_keyring


def is_ready(memory: Memory) -> bool:
    """Whether the store answers. It is cheap enough for a load balancer's probe."""
    with memory._user_store.runtime.database.read() as connection:
        return bool(properties.get(connection, properties.STORE_ID))


def check_store(memory: Memory) -> str:
    """Reads the whole store, and gives its name."""
    runtime = memory._user_store.runtime
    for database in runtime.directory.databases():
        with database.read() as connection:
            if damage := integrity.damage(connection):
                raise StoreError(f"The file is damaged ({damage[0]}). Restore a backup, or export it into a new store.")
        with database.write() as connection:
            if stale := integrity.stale_derivations(connection):
                raise StoreError(f"The log is whole, but {' and '.join(stale)}. Run `keepsay rebuild`.")
    return runtime.database.name


def check_embedder(memory: Memory) -> str | None:
    """Embeds one text, and gives the embedder's name, if there is one."""
    embedding = memory._user_store.runtime.embedding
    if embedding.embedder is None:
        return None
    with memory._user_store.read() as tx:
        stored_with = properties.get(tx.connection, properties.EMBEDDER)
    embedding.embed(["Is it working?"], stored_with=stored_with)
    return embedding.embedder.name


def check_understanding(memory: Memory) -> str | None:
    """Loads the built-in reader and judge, and says which they are, if they are switched on."""
    if (understanding := memory._user_store.runtime.understanding) is None:
        return None
    understanding.load()
    return f"the {understanding.language} reader and judge"


def check_llm(memory: Memory) -> str | None:
    """Asks one short question, and gives the model's name, if there is one."""
    if (llm := memory._user_store.llm) is None:
        return None
    trial_reply(llm)
    return llm.name


def trial_reply(llm: LLM) -> str:
    """The answer to one short question that holds nothing from memory."""
    return llm.turn("Reply with one word.", [Message("user", "Say yes.")]).text


def check_vault(memory: Memory) -> int:
    """Tries the key if the vault holds anything, and counts the values."""
    with memory._user_store.read() as tx:
        values = vault_store.values(tx)
    if values:
        open_keyring(memory._user_store)
    return len(values)
