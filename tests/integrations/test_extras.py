import importlib
import sys

import pytest

from keepsay import MissingExtraError


@pytest.mark.parametrize(
    ("module", "framework"),
    [("langgraph",) * 2, ("openai_agents", "agents"), ("anthropic",) * 2, ("pydantic_ai",) * 2],
)
def test_a_missing_framework_names_its_extra(monkeypatch, module, framework):
    for name in {framework, *(name for name in sys.modules if name.startswith(f"{framework}."))}:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, f"keepsay.integrations.{module}", raising=False)
    with pytest.raises(MissingExtraError, match=rf"keepsay\[{module.replace('_', '-')}\]"):
        importlib.import_module(f"keepsay.integrations.{module}")
