from typing import Annotated

import pytest
from pydantic import Field

from keepsay import InputError, Tool


def repeat(text: Annotated[str, Field(description="What to say.")], times: Annotated[int, Field(ge=1)] = 2) -> str:
    """Say it again."""
    return text * times


def test_the_schema_comes_from_the_signature():
    tool = Tool.of(repeat, read_only=True)
    assert (tool.name, tool.description, tool.read_only, tool.destructive) == ("repeat", "Say it again.", True, False)
    assert tool.schema == {
        "type": "object",
        "additionalProperties": False,
        "required": ["text"],
        "properties": {
            "text": {"type": "string", "description": "What to say."},
            "times": {"type": "integer", "minimum": 1, "default": 2},
        },
    }


def test_arguments_come_as_a_mapping_json_or_keywords():
    tool = Tool.of(repeat)
    assert tool({"text": "a"}) == tool('{"text": "a"}') == tool(text="a", times=2) == "aa"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "text: Field required"),
        ("", "text: Field required"),
        ({"text": "a", "times": 0}, "times: Input should be greater"),
        ({"text": "a", "loud": True}, "loud: Extra inputs"),
        ('{"text": ', "Invalid JSON"),
        (["a"], "valid dictionary"),
    ],
)
def test_bad_arguments_name_the_cause_and_the_parameters(arguments, cause):
    with pytest.raises(InputError, match=f"{cause}.*It takes: text, times"):
        Tool.of(repeat)(arguments)
