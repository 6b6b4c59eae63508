"""Loopback servers that speak each provider's format, and refuse what its documentation says that it refuses."""

import json
from urllib.parse import urlsplit

from tests.support.llm import LLMServer, Status


def refusal(message, code=400):
    return Status(code, json.dumps({"error": {"code": code, "message": message, "type": "invalid_request_error"}}))


def _ok(body):
    return Status(200, json.dumps(body))


def _objects(shape):
    if isinstance(shape, dict) and shape.get("type") == "object":
        yield shape
    for each in shape.values() if isinstance(shape, dict) else shape if isinstance(shape, list) else ():
        yield from _objects(each)


def _is_closed(shape):
    return all(each.get("additionalProperties") is False for each in _objects(shape))


class OpenAI(LLMServer):
    """A reasoning model. Over Responses, it answers a first request with tools by calling `search`."""

    def answer(self, body):
        if "max_tokens" in body:
            return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if urlsplit(self.paths[-1]).path.endswith("/responses"):
            return self._respond(body)
        if body.get("tools"):
            return refusal(
                "Function tools are not supported for this model in /v1/chat/completions. Use /v1/responses."
            )
        return super().answer(body)

    def _respond(self, body):
        form = body.get("text", {}).get("format", {})
        is_whole = all(set(each["properties"]) == set(each.get("required", ())) for each in _objects(form))
        if form.get("strict") and not (_is_closed(form) and is_whole):
            return refusal("Invalid schema for response_format.")
        text = self._next(None, body)
        item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
        item["content"] = [{"type": "output_text", "text": text, "annotations": []}]
        if body.get("tools") and not any(each.get("type") == "function_call_output" for each in body["input"]):
            item = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "search"}
            item["arguments"] = '{"query": "Oslo"}'
        envelope = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"], "tools": []}
        return _ok(envelope | {"status": "completed", "output": [item], "parallel_tool_calls": True})


class Azure(OpenAI):
    def answer(self, body):
        path = self.paths[-1]
        if not (path.startswith("/openai/v1/") or (path.startswith("/openai/") and "?api-version=" in path)):
            return refusal("Resource not found", 404)
        if "azure-key" not in (self.headers[-1]["api-key"] or self.headers[-1]["Authorization"]):
            return refusal("Access denied due to invalid subscription key.", 401)
        return super().answer(body)


class Gemini(LLMServer):
    def answer(self, body):
        if "maxItems" in json.dumps(body["generationConfig"]):
            return refusal("The specified schema produces a constraint that has too many states for serving.")
        content = {"role": "model", "parts": [{"text": self._next(None, body)}]}
        return _ok({"candidates": [{"content": content, "finishReason": "STOP"}]})


class Anthropic(LLMServer):
    def answer(self, body):
        if "max_tokens" not in body or body["messages"][0]["role"] != "user":
            return refusal("max_tokens is required, and the first message must be the user's.")
        if not _is_closed(body.get("output_config")) or '"maxItems":' in json.dumps(body.get("output_config")):
            return refusal("The output schema uses a feature that is not supported.")
        message = {"id": "1", "type": "message", "role": "assistant", "model": body["model"], "stop_reason": "end_turn"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        return _ok(message | {"content": [{"type": "text", "text": self._next(None, body)}], "usage": usage})


class Ollama(LLMServer):
    """A thinking model, which spends its whole reply on reasoning unless that is turned off."""

    def answer(self, body):
        if body.get("reasoning_effort", "none") not in ("none", "low", "medium", "high"):
            return refusal("invalid reasoning value")
        return super().answer(body) if body.get("reasoning_effort") == "none" else refusal("It thought on.", 408)


class TextEmbeddingsInference(LLMServer):
    def answer(self, body):
        if len(body["input"]) > 32:
            return refusal("batch size is over the maximum of 32", 413)
        return _ok({"data": [{"index": n, "embedding": [1, len(text)]} for n, text in enumerate(body["input"])]})
