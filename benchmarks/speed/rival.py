"""mem0 with its extras, the same embedder, its local store and no language model, in an environment of its own."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from benchmarks.speed.timing import Figures, milliseconds, percentiles

# spaCy and fastembed give it entities and BM25. It downloads spaCy's en_core_web_sm itself, unless that is installed.
MEM0 = ("mem0ai[nlp]==2.2.1", "fastembed==0.10.0")
QUESTIONS = 30
ADDS = 100

_ROOT = Path(__file__).parents[2]
_USER = {"user_id": "default"}


def built(data: Path, folder: Path, size: int) -> Path:
    from benchmarks.speed import corpus

    path, partial = folder / f"{size}.mem0", folder / f"{size}.mem0-partial"
    if not path.exists():
        same = [f"{name}=={version(name)}" for name in ("onnxruntime", "tokenizers", "numpy")]
        subprocess.run([sys.executable, "-m", "venv", _python(folder).parents[1]], check=True)
        subprocess.run([_python(folder), "-m", "pip", "install", "--quiet", *MEM0, *same], check=True)
        shutil.rmtree(partial, ignore_errors=True)
        _call(folder, partial, {"messages": list(islice(corpus.messages(data), size)), "cache": str(folder)})
        partial.rename(path)
    return path


def measure(path: Path, scratch: Path, size: int, questions: Sequence[str], messages: Sequence[Any]) -> Figures:
    disk = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
    work = {"questions": questions[: QUESTIONS + 1], "messages": messages[:ADDS]}
    return {"disk, KB a message": disk / size / 1000} | _call(
        path.parent, shutil.copytree(path, scratch / "mem0"), work
    )


def _python(folder: Path) -> Path:
    return folder / "mem0-environment" / "bin" / "python"


def _call(folder: Path, store: Path, work: dict[str, Any]) -> Figures:
    settings = {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(store), "PYTHONPATH": f"{_ROOT}{os.pathsep}{_ROOT / 'src'}"}
    command, given = [_python(folder), "-m", __name__, store], json.dumps(work, default=str).encode()
    done = subprocess.run(command, input=given, env=os.environ | settings, stdout=subprocess.PIPE, check=True)
    return dict(json.loads(done.stdout))


def _in_its_environment(store: Path, work: dict[str, Any]) -> Figures:
    from fastembed import SparseTextEmbedding
    from mem0 import Memory
    from mem0.utils.spacy_models import get_nlp_full

    from benchmarks.speed.cache import CachedEmbedder
    from keepsay._models.embedder import DEFAULT_EMBEDDER, open_embedder

    embedder = CachedEmbedder(Path(work["cache"])) if "cache" in work else open_embedder(DEFAULT_EMBEDDER)
    # Both of its model clients need a key to be made, and neither is ever called.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    local = {"path": str(store / "qdrant"), "on_disk": True, "embedding_model_dims": embedder.embed(["Size"]).shape[1]}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": local},
            "history_db_path": str(store / "history.db"),
            "llm": unused,
            "embedder": unused,
        }
    )
    memory.embedding_model = SimpleNamespace(
        embed=lambda text, *_, **__: embedder.embed([text])[0].tolist(),
        embed_batch=lambda texts, *_: embedder.embed(texts).tolist(),
    )
    if (english := get_nlp_full()) is None:
        raise SystemExit(f"mem0 lacks spaCy's model. Run {sys.executable} -m spacy download en_core_web_sm")
    # The BM25 model's download holds only stop words. With spaCy's instead, it needs none.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=str(store), stopwords=english.Defaults.stop_words
    )

    def add(message: dict[str, Any]) -> None:
        text = f"{message['speaker']}: {message['text']}" if "speaker" in message else message["text"]
        memory.add([{"role": message.get("role", "user"), "content": text}], infer=False, **_USER)

    searches = milliseconds(lambda text: memory.search(text, top_k=10, filters=_USER), work.get("questions", ()))
    adds = milliseconds(add, work["messages"])
    memory.vector_store.client.close()
    return percentiles("search", searches[1:]) | percentiles("add", adds) if searches else {}


if __name__ == "__main__":
    print(json.dumps(_in_its_environment(Path(sys.argv[1]), json.load(sys.stdin))))
