"""The metrics that are read from the store at each scrape. Every server of a store gives the same."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from keepsay import Memory
from keepsay._api.host import monitoring


class StoreMetrics(Collector):
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = _gauge("database_up", "Whether the database answers.")
        waiting = _gauge("jobs", "Jobs that are not done yet.", "stage")
        age = _gauge("oldest_job_seconds", "How long the oldest job that is not set aside has waited.", "stage")
        failed = _gauge("jobs_failed", "Jobs whose last attempt failed.", "stage")
        set_aside = _gauge("jobs_set_aside", "Jobs that failed so often that they are tried only rarely.", "stage")
        calls = _gauge("llm_calls_today", "Calls to the language model since midnight UTC.")
        tokens = _gauge("llm_tokens_today", "Their tokens.", "direction")
        for shard, figures in monitoring.figures(self._memory).items():
            up.add_metric([shard], figures is not None)
            if figures:
                for queue in figures.queues:
                    waiting.add_metric([shard, queue.stage], queue.jobs)
                    age.add_metric([shard, queue.stage], queue.oldest_seconds)
                    failed.add_metric([shard, queue.stage], queue.failed)
                    set_aside.add_metric([shard, queue.stage], queue.set_aside)
                calls.add_metric([shard], figures.llm_today.get("calls", 0))
                for direction in ("input", "output"):
                    tokens.add_metric([shard, direction], figures.llm_today.get(f"{direction}_tokens", 0))
        yield from (up, waiting, age, failed, set_aside, calls, tokens)
        yield GaugeMetricFamily(
            "keepsay_cache_bytes", "This process's caches of users.", monitoring.cache_bytes(self._memory)
        )


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"keepsay_{name}", meaning, labels=("shard", *labels))
