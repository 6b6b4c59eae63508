import json
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from keepsay import InputError, ModelError
from keepsay._models.embedder import DEFAULT_EMBEDDER, open_embedder
from keepsay._models.embedder_files import hub_folder

TEXTS = ["My dog is a beagle.", "Which pet do I have?", "The invoice is due in March."]


@pytest.fixture(scope="module")
def default():
    return open_embedder(DEFAULT_EMBEDDER)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(hub_folder(DEFAULT_EMBEDDER), tmp_path / "model")


@pytest.fixture
def endpoint():
    """A server that answers with `reply(body)`, a status and a value, and keeps its `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers.get("Authorization"), body))
            status, value = server.reply(body)
            self.send_response(status)
            self.send_header("Retry-After", "7")
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.spec = [], f"openai:small@http://127.0.0.1:{server.server_port}/v1"
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_vectors_are_unit_rows_that_follow_meaning(default):
    dog, pet, invoice = default.embed(TEXTS)
    assert np.linalg.norm([dog, pet, invoice], axis=1) == pytest.approx(1, abs=1e-5)
    assert pet @ dog > pet @ invoice + 0.2


def test_a_vector_does_not_depend_on_its_batch_or_thread(default):
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda text: default.embed([text])[0], TEXTS * 8))
    assert default.embed(TEXTS * 8) == pytest.approx(np.array(alone), abs=1e-6)


def test_odd_texts_are_embedded(default):
    assert np.isfinite(default.embed(["", " ", "\0", "\ud800", "word " * 50_000])).all()


def test_a_cached_model_needs_no_network_and_no_hub_client(default):
    default.embed(["cached"])
    code = (
        "import socket, sys; socket.socket.connect = socket.getaddrinfo = None\n"
        "from keepsay._models.embedder import *\n"
        "print(open_embedder(DEFAULT_EMBEDDER).embed(['hi']).shape, 'huggingface_hub.file_download' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("(1, 384) False\n", "")


def test_a_model_that_cannot_be_downloaded_is_named(monkeypatch):
    def refuse(*_):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.list_repo_files", refuse)
    with pytest.raises(ModelError, match="nobody/nothing cannot be downloaded"):
        open_embedder("nobody/nothing").embed(["hi"])


def test_a_folder_is_known_by_its_content(folder, tmp_path):
    name = open_embedder(str(folder)).name
    moved = folder.rename(tmp_path / "moved")
    assert open_embedder(str(moved)).name == name
    (moved / "config_sentence_transformers.json").write_text('{"prompts": {"query": "query: "}}')
    assert open_embedder(str(moved)).name != name


def test_a_folders_prompts_and_pooling_are_respected(default, folder):
    (folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "q: ", "passage": "p: "}}')
    prompted = open_embedder(str(folder))
    assert prompted.embed(["dog"], query=True) == pytest.approx(default.embed(["q: dog"]))
    assert prompted.embed(["dog"]) == pytest.approx(default.embed(["p: dog"]))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert open_embedder(str(folder)).embed(["dog"])[0] @ prompted.embed(["dog"])[0] < 0.95


def test_a_missing_or_damaged_folder_is_a_model_error(folder, tmp_path):
    with pytest.raises(ModelError, match="not an embedder's folder"):
        open_embedder(str(tmp_path / "absent")).embed(["hi"])
    (folder / "onnx/model_quantized.onnx").write_bytes(b"junk")
    with pytest.raises(ModelError, match="cannot be run"):
        open_embedder(str(folder)).embed(["hi"])


@pytest.mark.parametrize("spec", ["", " ", "openai:"])
def test_an_embedder_needs_a_name(spec):
    with pytest.raises(InputError, match="no name"):
        open_embedder(spec)


def test_an_endpoint_is_asked_in_batches_and_its_rows_are_put_in_order(endpoint, monkeypatch):
    monkeypatch.setenv("KEEPSAY_EMBEDDER_KEY", "mine")
    endpoint.reply = lambda body: (
        200,
        {"data": [{"index": n, "embedding": [int(text), 1]} for n, text in enumerate(body["input"])][::-1]},
    )
    vectors = open_embedder(endpoint.spec).embed([str(n) for n in range(100)])
    assert vectors[:, 0] / vectors[:, 1] == pytest.approx(range(100))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert [request[:2] for request in endpoint.requests] == [("/v1/embeddings", "Bearer mine")] * 4


def test_openais_key_goes_to_no_other_server(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    endpoint.reply = lambda body: (200, {"data": [{"embedding": [1, 0]}]})
    open_embedder(endpoint.spec).embed(["hi"])
    assert endpoint.requests[0][1] is None


@pytest.mark.parametrize(
    "value",
    ["junk", {}, {"data": []}, {"data": [{"embedding": "x"}]}, {"data": [{"embedding": [0, 0]}]}, {"data": [1]}],
)
def test_an_unusable_reply_is_a_model_error(endpoint, value):
    endpoint.reply = lambda body: (200, value)
    with pytest.raises(ModelError, match="one vector for each text"):
        open_embedder(endpoint.spec).embed(["hi"])


def test_a_busy_endpoint_says_how_long_to_wait(endpoint):
    endpoint.reply = lambda body: (429, {})
    with pytest.raises(ModelError, match="429") as caught:
        open_embedder(endpoint.spec).embed(["hi"])
    assert caught.value.retry_after == 7


def test_an_endpoint_that_is_down_is_a_model_error():
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="cannot be reached"):
            open_embedder(f"openai:small@http://127.0.0.1:{unlistening.getsockname()[1]}").embed(["hi"])
