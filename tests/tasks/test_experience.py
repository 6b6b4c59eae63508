import pytest

from keepsay import ModelError, NotFoundError
from tests.support.llm import ScriptedLLM


def finished(memory, success=True):
    task = memory.task("Rebook the flight to Oslo")
    task.grow('find_booking({"name": "Ida"})', "Booking QX7PLM")
    task.compress("Found the booking by name.")
    task.grow("phone the zebra desk", "The zebra fare is $12")
    task.revise(reason="The phone line cannot change tickets.")
    task.grow("use the voucher", "Error: expired")
    task.grow("change the ticket online", "Changed")
    task.finish(success=success)
    return task


def test_a_similar_task_starts_with_the_procedure_and_the_lessons(memory):
    finished(memory)
    text = memory.task("Rebook my flight to Rome").state().text
    assert "1. find_booking 2. Result: Found the booking by name. 3. change the ticket online" in text
    assert "The phone line cannot change tickets." in text
    assert "zebra" not in text
    assert memory.task("Water the plants").state().text == "# Goal: Water the plants"


def test_a_failed_task_leaves_no_procedure(memory):
    finished(memory, success=False)
    text = memory.task("Rebook my flight to Rome").state().text
    assert "the task failed" in text
    assert "find_booking" not in text


def test_search_finds_the_experience_and_no_step(memory):
    finished(memory)
    memory.consolidate()
    hits = memory.search("rebook flight zebra fare", limit=50)
    assert [hit.kind for hit in hits] == ["procedural", "procedural"]
    assert not any("zebra" in hit.text for hit in hits)


def test_a_forgotten_lesson_leaves_the_tasks_that_showed_it(memory):
    finished(memory)
    memory.consolidate()
    later = memory.task("Rebook my flight to Rome")
    memory.forget(next(hit.id for hit in memory.search("phone line") if "phone line" in hit.text))
    for task in (later, memory.task("Rebook my flight to Lima")):
        assert "phone line" not in task.state().text
        assert "find_booking" in task.state().text


def test_a_corrected_lesson_is_shown_as_corrected(memory):
    finished(memory)
    memory.consolidate()
    lesson = next(hit.id for hit in memory.search("phone line") if "phone line" in hit.text)
    memory.correct(lesson, "Tickets can be changed by telephone after all.")
    text = memory.task("Rebook my flight to Rome").state().text
    assert "after all" in text
    assert "cannot change" not in text


def test_secrets_and_forgotten_tasks_leave_no_bytes(tmp_path, open_memory):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3

    def stored():
        return b"".join(file.read_bytes() for file in tmp_path.glob("tasks.db*"))

    with open_memory(tmp_path / "tasks.db") as memory:
        task = memory.task(f"Deploy zqcanary with {secret}")
        task.grow(f"login {secret}", f"zqcanary accepted {secret}")
        task.compress(checkpoint={"token": secret})
        task.grow(f"push {secret}", "no")
        task.revise(reason=f"zqcanary refused {secret}")
        assert task.grow(f"push {secret}", "yes").warning
        task.finish(lesson=f"Use {secret}")
        memory.consolidate()
        assert secret.encode() not in stored()
        assert b"zqcanary" in stored()
        memory.forget(task.id)
        with pytest.raises(NotFoundError):
            task.state()
    assert b"zqcanary" not in stored()


@pytest.fixture
def task_with(open_memory):
    def start(llm):
        memory = open_memory(llm=llm)
        task = memory.task("Book a step-free room")
        task.grow("book H-17", "Booked H-17, third floor, stairs only")
        return task

    return start


def test_the_model_summarises_and_finds_unmet_requirements(task_with):
    llm = ScriptedLLM(Summary={"summary": "Room H-17 is ours."}, Review={"problems": ["H-17 is not step-free."]})
    task = task_with(llm)
    boundary = task.compress()
    verdict = task.maintain()
    assert (boundary.summary, verdict.return_to) == ("Room H-17 is ours.", boundary.id)
    assert all(part in llm.requests[-1].text for part in ("step-free room", "stairs only", "Room H-17 is ours."))
    assert "H-17 is not step-free." in task.state().text


def test_the_same_work_gives_the_checker_the_same_prompt(task_with):
    llm, prompts = ScriptedLLM(Review={"problems": []}), []
    for task in (task_with(llm), task_with(llm)):
        task.compress("Booked H-17.")
        task.maintain()
        prompts.append(llm.requests.pop().text)
    assert prompts[0] == prompts[1]


def test_a_model_summary_with_an_invented_value_is_not_used(task_with):
    assert task_with(ScriptedLLM({"summary": "Booked H-71."})).compress().summary.startswith("book H-17 → Booked")


def test_a_step_added_while_the_model_writes_is_not_lost(task_with):
    def interrupted(request):
        task.grow("pay", "Receipt R-5")
        return {"summary": "Booked H-17."}

    task = task_with(ScriptedLLM(interrupted))
    assert "R-5" in task.compress().summary


def test_when_the_model_fails_the_built_in_forms_stand_in_and_it_is_asked_again(task_with, caplog):
    task = task_with(ScriptedLLM(ModelError("busy"), ModelError("busy"), {"problems": ["It has stairs."]}))
    assert "H-17" in task.compress().summary
    assert task.maintain().ok
    assert caplog.messages == ["The built-in summary was used. busy", "Only the built-in check was made. busy"]
    assert task.maintain().problems == ("It has stairs.",)


def test_a_lesson_keeps_its_secret_and_leaves_no_copy_when_forgotten(file_memory, tmp_path):
    file_memory.task("Rebook the flight").finish(lesson="At the zebra desk, the password is hunter22")
    assert file_memory.vault.reveal(file_memory.vault.list()[0].id) == "hunter22"
    file_memory.forget(file_memory.search("zebra")[0].id)
    file_memory.export(tmp_path / "export.jsonl")
    assert "zebra" not in (tmp_path / "export.jsonl").read_text()
