"""OpenTelemetry spans, if the `tracing` setting asks for them. They hold names of steps and counts, and never text."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from keepsay._base.errors import MissingExtraError


class Span:
    def __init__(self, recording: Any = None) -> None:
        self._recording = recording

    def note(self, attributes: Mapping[str, str | int], *, name: str | None = None) -> None:
        if self._recording:
            self._recording.set_attributes(attributes)
            if name:
                self._recording.update_name(name)


class Tracer:
    """It uses the program's own tracer provider if there is one, and else sends OTLP as the OTEL_ variables say."""

    def __init__(self, *, is_on: bool = False) -> None:
        self._tracer: Any = None
        self._own_provider: Any = None
        if is_on:
            try:
                self._start()
            except ImportError as error:
                raise MissingExtraError("tracing", "Tracing") from error

    @contextmanager
    def span(self, name: str, *, traceparent: str | None = None, is_parent: bool = True) -> Iterator[Span]:
        """A `traceparent` is a request's header, or empty if it has none. A generator's span must be no parent."""
        if self._tracer is None:
            yield Span()
            return
        from opentelemetry import trace
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        caller = TraceContextTextMapPropagator().extract({"traceparent": traceparent}) if traceparent else None
        span = self._tracer.start_span(
            name, caller, trace.SpanKind.INTERNAL if traceparent is None else trace.SpanKind.SERVER
        )
        # An error's message may quote memory, so only its type is kept.
        current = trace.use_span(span, record_exception=False, set_status_on_exception=False)
        try:
            with current if is_parent else nullcontext():
                yield Span(span)
        except Exception as error:
            span.set_attribute("error.type", type(error).__name__)
            span.set_status(trace.StatusCode.ERROR)
            raise
        finally:
            span.end()

    def close(self) -> None:
        if self._own_provider:
            self._own_provider.shutdown()

    def _start(self) -> None:
        from opentelemetry import trace

        provider = trace.get_tracer_provider()
        if isinstance(provider, trace.ProxyTracerProvider):
            from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
            from opentelemetry.sdk.resources import OTELResourceDetector, Resource
            from opentelemetry.sdk.trace import TracerProvider
            from opentelemetry.sdk.trace.export import BatchSpanProcessor

            resource = Resource.create({"service.name": "keepsay"}).merge(OTELResourceDetector().detect())
            provider = self._own_provider = TracerProvider(resource=resource, shutdown_on_exit=False)
            self._own_provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = provider.get_tracer("keepsay")
