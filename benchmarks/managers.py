"""How well a language model, with the built-in models before it, records facts and applies changes.

python -m benchmarks.managers FOLDER [--llm MODEL --judge MODEL]

Each message, and each pair of an earlier and a later one, has a memory of its own. The messages are those of
`benchmarks.understanding`. Only totals are printed, so that nobody tunes on them.
"""

import json
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from functools import partial

from pydantic import BaseModel

from benchmarks import replay, samples
from benchmarks.replay import Result, Run
from benchmarks.understanding import cases
from keepsay._models.llm import LLM, Message, Reply, Request
from keepsay._records import proposals
from keepsay._store import log

DAYS = ("2026-02-03", "2026-08-05")
JUDGING = """\
Ana wrote the messages, in this order. Each record was drawn from them for her long-term memory, and describes the \
time of its own message. Count the records that are false: those that say something which the messages neither state \
nor plainly imply. A record that is true but trivial is not false."""


class Faults(BaseModel):
    false_records: int


class ManagersOnly(LLM):
    """Links and topics have no bearing on records, so the model is not asked for them."""

    def __init__(self, llm: LLM) -> None:
        self.name, self._llm = llm.name, llm

    def exchange(self, request: Request) -> Generator[str, None, Reply]:
        if request.schema and request.schema.__name__ in ("Linking", "Shelving"):
            return Reply(message=Message("assistant", json.dumps({name: [] for name in request.schema.model_fields})))
        return (yield from self._llm.exchange(request))


def tell(texts: Sequence[str], llm: LLM) -> Result:
    memory = replay.empty_memory(ManagersOnly(llm))
    memory.profile(names=["Ana"])
    events = []
    for text, day in zip(texts, DAYS, strict=False):
        events.append(memory.add(text, at=day, session=day))
        if failures := memory.consolidate().failures:
            return {"failed": failures[0].error, "has_record": False, "outdated": False, "by_model": []}
    with memory._user_store.read() as tx:
        accepted = proposals.load(tx, (each.key for each in log.by_ids(tx, [each.id for each in events]).values()))
    return {
        "has_record": bool(memory.records().items),
        "outdated": any(each.superseded and events[0].id in each.sources for each in memory.records(outdated=True)),
        "by_model": [each.claim.text for key in sorted(accepted) for each in accepted[key]],
        "dropped": [[each.text, each.quote, each.detail] for each in memory.dropped_proposals()],
    }


def count_false(texts: Sequence[str], records: Sequence[str], judge: LLM) -> Result:
    case = json.dumps({"messages": texts, "records": records}, ensure_ascii=False)
    return {"false": judge.typed(JUDGING, case, Faults).false_records}


def sampled(messages: int, changes: int) -> Iterator[tuple[str, str, list[str]]]:
    """Each case's name, label and texts. For every two changes there is a pair in which both statements stay true."""
    lines = list(enumerate(fields for _, fields in cases("messages", False)))
    for number, (label, text) in samples.stratified(lines, messages, lambda line: line[1][0]):
        yield f"message-{number}", label, [text]
    pairs = list(enumerate(fields for _, fields in cases("changes", False)))
    for label, size in (("R", changes), ("K", changes // 2)):
        for number, fields in samples.stratified([each for each in pairs if each[1][0] == label], size, lambda _: ""):
            yield f"change-{number}", label, fields[1:3]


def measures(label: str, told: Result) -> Iterator[tuple[str, bool]]:
    if label in "FN":
        sort = "Lasting facts" if label == "F" else "Messages with no fact"
        yield f"{sort} that get a record", told["has_record"]
        yield f"{sort} that get one from the model", bool(told["by_model"])
        yield f"{sort} that are screened out", not told["calls"]
    else:
        yield "Changes applied" if label == "R" else "Facts that are still true but are outdated", told["outdated"]
    yield "Cases in which the model failed", "failed" in told


def main(argv: Sequence[str] | None = None) -> None:
    parser = replay.arguments(__doc__)
    parser.add_argument("--messages", type=int, default=200)
    parser.add_argument("--changes", type=int, default=60)
    given = parser.parse_args(argv)
    run, outcomes = Run(given.folder, given.llm, given.judge), defaultdict(list)
    for name, label, texts in sampled(given.messages, given.changes):
        if (told := run.step(name, "manager", partial(tell, texts))) is None:
            continue
        for measure, outcome in measures(label, told):
            outcomes[measure].append(outcome)
        made = told["by_model"]
        outcomes["Proposals that are dropped"] += [False] * len(made) + [True] * len(told.get("dropped", ()))
        if made and (judged := run.step(f"{name}-grade", "judge", partial(count_false, texts, made))):
            outcomes["The model's records that are false"] += [place < judged["false"] for place in range(len(made))]
    for measure, each in sorted(outcomes.items()):
        print(f"{measure}: {replay.share(each)}")
    run.report_waiting()


if __name__ == "__main__":
    main()
