"""A function that a model may call. The reader, tasks and the MCP server all describe their tools this way."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, get_type_hints

from keepsay._base.errors import InputError

if TYPE_CHECKING:
    from pydantic import BaseModel


@dataclass(frozen=True, kw_only=True)
class Tool:
    """Give a model `name`, `description` and the JSON `schema`; run its call with `tool(arguments)`."""

    name: str
    description: str
    schema: Mapping[str, Any]
    function: Callable[..., Any]
    read_only: bool = False
    destructive: bool = False
    _arguments: "type[BaseModel]" = field(repr=False, compare=False)

    @classmethod
    def of(
        cls,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        read_only: bool = False,
        destructive: bool = False,
    ) -> Self:
        """The tool for a typed function. Its docstring is the description."""
        from pydantic import ConfigDict, create_model

        name = name or function.__name__
        hints = get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {
            each.name: (hints.get(each.name, Any), ... if each.default is each.empty else each.default)
            for each in inspect.signature(function).parameters.values()
        }
        arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
        schema = arguments.model_json_schema()
        # Titles repeat the names, and every token of a schema is paid for on every call.
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
        return cls(
            name=name,
            description=inspect.getdoc(function) or "",
            schema=schema,
            function=function,
            read_only=read_only,
            destructive=destructive,
            _arguments=arguments,
        )

    def __call__(self, arguments: Mapping[str, Any] | str | None = None, /, **named: Any) -> Any:
        """Checks the arguments (a mapping, its JSON text, or keywords), then runs the function."""
        from pydantic import ValidationError

        if arguments and named:
            raise InputError(f"Give {self.name} its arguments either in one mapping or as keywords, not both.")
        try:
            if isinstance(arguments, str) and arguments.strip():
                checked = self._arguments.model_validate_json(arguments)
            else:
                checked = self._arguments.model_validate(arguments or named)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, each['loc'])) or 'arguments'}: {each['msg']}" for each in error.errors()[:5])
            takes = ", ".join(self.schema["properties"]) or "no arguments"
            raise InputError(f"Bad arguments for {self.name} ({'; '.join(faults)}). It takes: {takes}.") from None
        return self.function(**dict(checked))
