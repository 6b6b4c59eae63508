import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from fastapi.testclient import TestClient
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from keepsay import ModelError
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules
from tests.support.embedders import WordEmbedder
from tests.support.llm import ScriptedLLM
from tests.support.serving import AUTHORIZED, TOKEN
from tests.support.timing import run_due_jobs

TRACE = "0af7651916cd43dd8448eb211c80319c"


class Refusing(WordEmbedder):
    def embed(self, texts, *, query=False):
        raise ModelError(f"It refuses {texts}.")


@pytest.fixture(autouse=True)
def no_trained_models(monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


def client(memory):
    return TestClient(create_app(memory, Rules(token=TOKEN)), "http://localhost", headers=AUTHORIZED)


def test_metrics_show_queues_failures_and_spend(store, open_memory):
    memory = open_memory(store, embedder=Refusing())
    memory.for_user("ana").add_many([{"text": "One."}, {"text": "Two."}])
    run_due_jobs(memory.for_user("ana"))
    memory.for_user("bo").add("Three.")
    asking = open_memory(store, "bo", ScriptedLLM("Three."), embedder="none")
    asking.ask("Three?")
    figures = {
        (sample.name.removeprefix("keepsay_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(client(memory).get("/metrics").text)
        for sample in family.samples
    }
    assert [figures["jobs", stage, "main"] for stage in ("embed", "derive", "compare")] == [3, 1, 0]
    assert (figures["jobs_failed", "embed", "main"], figures["jobs_set_aside", "embed", "main"]) == (2, 0)
    assert figures["oldest_job_seconds", "embed", "main"] > figures["oldest_job_seconds", "derive", "main"] > 0
    (usage,) = asking.status().usage
    assert figures["llm_calls_today", "main"] == usage.calls > 0
    assert figures["llm_tokens_today", "input", "main"] == usage.input_tokens


@pytest.mark.parametrize("is_on", [True, False])
def test_spans_are_sent_only_when_asked_for_and_hold_no_text(open_memory, monkeypatch, is_on):
    bodies = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{collector.server_port}")
        monkeypatch.setenv("KEEPSAY_TRACING", "true" if is_on else "")
        try:
            memory = open_memory(user="zanzibar", llm=ScriptedLLM("Zanzibar."), embedder=Refusing())
            traced = {"traceparent": f"00-{TRACE}-b7ad6b7169203331-01"}
            client(memory).post("/v1/add?user=zanzibar", json={"text": "I live in Zanzibar."}, headers=traced)
            assert client(memory).get("/v1/memories/zanzibar").is_error
            memory.ask("Is it Zanzibar?")
            run_due_jobs(memory)
            memory.close()
        finally:
            collector.shutdown()
    sent = [each for body in bodies for each in ExportTraceServiceRequest.FromString(body).resource_spans]
    spans = {span.name: span for each in sent for scope in each.scope_spans for span in scope.spans}
    assert bool(spans) == is_on
    assert b"zanzibar" not in b"".join(bodies).lower()
    if is_on:
        assert spans["POST /v1/add"].trace_id.hex() == TRACE
        assert spans["keepsay.add"].parent_span_id == spans["POST /v1/add"].span_id
        assert {"keepsay.ask", "keepsay.llm", "keepsay.job.derive"} <= spans.keys()
        assert "ModelError" in str(spans["keepsay.job.embed"])
