"""Every call to a language model passes here: it is counted, held to the day's budget, and cleared of credentials."""

from collections.abc import Callable, Generator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from keepsay._base.errors import BudgetError, InputError
from keepsay._base.settings import OFF, Settings
from keepsay._models.llm import LLM, Reply, Request
from keepsay._models.llm_hosted import open_llm
from keepsay._runtime.tracing import Tracer
from keepsay._store import usage
from keepsay._store.users import Tx
from keepsay._text.secrets import mask_secrets
from keepsay._text.tokens import estimate_tokens

DAYS_SHOWN = 30
LONGEST_LULL_SECONDS = 900
_DROPPED = "dropped: "


@dataclass(frozen=True, kw_only=True)
class Usage:
    """One day (UTC) of language model use. `dropped` counts the proposals that failed a check, by reason."""

    day: date
    calls: int
    input_tokens: int
    output_tokens: int
    accepted: int
    dropped: Mapping[str, int]


@dataclass(frozen=True)
class Budget:
    """What one user may spend in a day, and the seconds of quiet that live messages wait for."""

    calls: int = 2000
    tokens: int = 5_000_000
    lull: int = 300

    @classmethod
    def of(cls, settings: Settings) -> "Budget":
        calls, tokens = settings.number("llm_daily_calls", cls.calls), settings.number("llm_daily_tokens", cls.tokens)
        if (lull := settings.number("llm_lull", cls.lull)) > LONGEST_LULL_SECONDS:
            raise InputError(f"KEEPSAY_LLM_LULL can be at most {LONGEST_LULL_SECONDS} seconds, not {lull}.")
        return cls(calls, tokens, lull)


class MeteredLLM(LLM):
    def __init__(
        self,
        llm: LLM,
        budget: Budget,
        write: Callable[[], AbstractContextManager[Tx]],
        now: Callable[[], datetime],
        tracer: Tracer,
    ) -> None:
        self.name = llm.name
        self._llm, self._budget, self._write, self._now = llm, budget, write, now
        self._tracer = tracer

    def exchange(self, request: Request) -> Generator[str, None, Reply]:
        messages = [replace(message, text=mask_secrets(message.text)) for message in request.messages]
        request = replace(request, instructions=mask_secrets(request.instructions), messages=messages)
        # The estimate is charged first, so that it stands if the process dies or the server reports no counts.
        estimate = estimate_tokens(request.text)
        day = self._reserve(estimate)
        with self._tracer.span("keepsay.llm", is_parent=False) as span:
            span.note({"gen_ai.request.model": self.name.partition("@")[0]})
            reply = yield from self._llm.exchange(request)
            span.note({"gen_ai.usage.input_tokens": reply.input_tokens or estimate})
            span.note({"gen_ai.usage.output_tokens": reply.output_tokens or estimate_tokens(reply.message.text)})
        spent = {
            "input_tokens": reply.input_tokens - estimate if reply.input_tokens else 0,
            "output_tokens": reply.output_tokens or estimate_tokens(reply.message.text),
        }
        with self._write() as tx:
            usage.add(tx, day, spent)
        return reply

    def _reserve(self, tokens: int) -> date:
        now = self._now()
        day = _day(now)
        with self._write() as tx:
            spent = _usage(day, usage.since(tx, day).get(day, {}))
            if spent.calls >= self._budget.calls:
                raise _spent(now, self._budget.calls, "calls")
            if spent.input_tokens + spent.output_tokens + tokens > self._budget.tokens:
                raise _spent(now, self._budget.tokens, "tokens")
            usage.add(tx, day, {"calls": 1, "input_tokens": tokens})
        return day


def chosen_llm(settings: Settings) -> LLM | None:
    """The model that the settings name, if any, not yet metered."""
    chosen = settings.get("llm")
    if chosen in (None, "", OFF):
        return None
    if hasattr(chosen, "exchange"):
        return chosen  # type: ignore[no-any-return]
    return open_llm(str(chosen), settings.json("llm_options"), settings.json("llm_keys").get(chosen))


def count_proposals(tx: Tx, now: datetime, accepted: int, dropped: Mapping[str, int]) -> None:
    usage.add(tx, _day(now), {"accepted": accepted} | {_DROPPED + reason: n for reason, n in dropped.items()})


def recent_usage(tx: Tx, now: datetime) -> list[Usage]:
    """The days of the last month on which a model was called, the latest first."""
    return [_usage(day, spent) for day, spent in usage.since(tx, _day(now) - timedelta(DAYS_SHOWN - 1)).items()]


def _usage(day: date, spent: Mapping[str, int]) -> Usage:
    counts = {name: spent.get(name, 0) for name in ("calls", "input_tokens", "output_tokens", "accepted")}
    dropped = {name.removeprefix(_DROPPED): n for name, n in spent.items() if name.startswith(_DROPPED)}
    return Usage(day=day, dropped=dropped, **counts)


def _day(now: datetime) -> date:
    return now.astimezone(UTC).date()


def _spent(now: datetime, limit: int, unit: str) -> BudgetError:
    tomorrow = datetime.combine(_day(now) + timedelta(days=1), time(), UTC)
    return BudgetError(
        f"Today's budget of {limit:,} language model {unit} is spent. "
        f"It renews at midnight UTC; to go on now, raise KEEPSAY_LLM_DAILY_{unit.upper()}.",
        retry_after=(tomorrow - now).total_seconds(),
    )
