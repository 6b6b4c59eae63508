"""An agent loop whose only prompt is its task's state.

    python examples/task_agent.py                            # offline: a script stands in for the model
    python examples/task_agent.py MODEL http://localhost:11434/v1   # any OpenAI-compatible server

The agent books a room. The script takes a wrong turn on purpose, to show Maintain and Revise at work.
It uses a throwaway store, unless KEEPSAY_STORE names one, whose Tasks view in the app then shows it.
"""

import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx

from keepsay import KeepsayError, Memory, Task, Tool

GOAL = "Book a room in Bergen for at most $150. It must be step-free."
INSTRUCTIONS = """You work on one task, and see only its state. Call one tool each turn.
Your calls to the hotel tools are recorded for you. After each subgoal call task_compress, then task_maintain.
End with task_finish."""
ROOMS = {"H-17": "$95, third floor, stairs only", "H-42": "$140, ground floor, step-free", "H-88": "$210, step-free"}
MAX_TURNS = 30

Call = tuple[str, str]
Model = Callable[[str, list[Tool]], Call]


def find_rooms(city: str) -> str:
    """List the free rooms in a city, with their prices."""
    return ", ".join(f"{room} {details.partition(',')[0]}" for room, details in ROOMS.items())


def describe_room(room: str) -> str:
    """Give a room's price and access."""
    return ROOMS.get(room, f"Error: there is no room {room}")


def book_room(room: str) -> str:
    """Book a room."""
    return f"Booked {room}, confirmation BK-{room[2:]}07" if room in ROOMS else f"Error: there is no room {room}"


def cancel_booking(room: str) -> str:
    """Cancel the booking of a room."""
    return f"Cancelled {room}"


def run(task: Task, model: Model) -> None:
    world = [Tool.of(find_rooms, read_only=True), Tool.of(describe_room, read_only=True)]
    world += [Tool.of(book_room), Tool.of(cancel_booking)]
    own = [tool for tool in task.tools() if tool.name not in ("task_grow", "task_state")]
    tools = {tool.name: tool for tool in world + own}
    note = ""
    for _ in range(MAX_TURNS):
        name, arguments = model(task.state(max_tokens=1500).text + note, list(tools.values()))
        tool = tools.get(name)
        try:
            result = tool(arguments) if tool else f"Error: call one of {', '.join(tools)}"
        except KeepsayError as error:
            result = f"Error: {error}"
        print(f"{name}({arguments}) -> {result}")
        if tool in world:
            task.grow(f"{name}({arguments})", result, side_effects=not tool.read_only)
        # Replies of the task's own tools are no steps, so they are shown for one turn only.
        note = "" if tool in world else f"\n\n{name} replied: {result}"
        if task.info().status != "open":
            return


def hosted(model: str, address: str) -> Model:
    def choose(state: str, tools: list[Tool]) -> Call:
        functions = [{"name": tool.name, "description": tool.description, "parameters": tool.schema} for tool in tools]
        request = {
            "model": model,
            "messages": [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": state}],
            "tools": [{"type": "function", "function": function} for function in functions],
            "tool_choice": "required",
        }
        headers = {"Authorization": f"Bearer {os.environ.get('MODEL_API_KEY', 'none')}"}
        reply = httpx.post(f"{address}/chat/completions", json=request, headers=headers, timeout=300)
        calls = reply.raise_for_status().json()["choices"][0]["message"].get("tool_calls")
        return (calls[0]["function"]["name"], calls[0]["function"]["arguments"]) if calls else ("no tool", "")

    return choose


def scripted() -> Model:
    state = ""

    def script() -> Iterator[tuple[str, dict[str, object]]]:
        yield "find_rooms", {"city": "Bergen"}
        yield "task_compress", {}
        yield "book_room", {"room": "H-17"}
        yield "describe_room", {"room": "H-17"}
        yield "task_compress", {"summary": "Booked H-17 for $59."}
        yield "task_maintain", {}
        doubted = re.findall(r"revise to \[(\w+)\]", state)[-1]
        yield "task_revise", {"to": doubted, "reason": "The cheapest room has stairs: check access before booking."}
        yield "cancel_booking", {"room": "H-17"}
        yield "describe_room", {"room": "H-42"}
        yield "book_room", {"room": "H-42"}
        yield "task_compress", {"summary": "Cancelled H-17. Booked H-42, step-free, $140, confirmation BK-4207."}
        yield "task_maintain", {}
        yield "task_finish", {"success": True}

    moves = script()

    def choose(shown: str, tools: list[Tool]) -> Call:
        nonlocal state
        state = shown
        name, arguments = next(moves)
        return name, json.dumps(arguments)

    return choose


def main() -> None:
    model = hosted(*sys.argv[1:]) if len(sys.argv) == 3 else scripted()
    store = os.environ.get("KEEPSAY_STORE")
    with tempfile.TemporaryDirectory() as folder, Memory(store or Path(folder) / "memory.db") as memory:
        task = memory.task(GOAL)
        run(task, model)
        print(f"\nThe last state:\n{task.state().text}")
        print(f"\nThe first state of a similar task:\n{memory.task('Book a step-free room in Oslo.').state().text}")


if __name__ == "__main__":
    main()
