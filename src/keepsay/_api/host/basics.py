"""The choices, limits and text helpers that hosts share with the core. Importing this loads no database or model."""

from keepsay._base.checks import (
    MAX_REQUEST_NESTING,
    MAX_TEXT_BYTES,
    known_filters,
    label,
    nesting,
    parsed_json,
    storable,
    too_deep,
)
from keepsay._base.entries import Draft
from keepsay._base.errors import for_clients, install_command
from keepsay._base.projects import project_of, repository_of
from keepsay._base.settings import OFF, Settings, config_path
from keepsay._base.types import REFERENCE_LENGTH, Kind, RecordKind, Role
from keepsay._graph.types import EntityType
from keepsay._records.types import Block
from keepsay._tasks.types import RAW_TOKENS
from keepsay._text.inert import inert
from keepsay._text.tokens import truncate

__all__ = [
    "MAX_REQUEST_NESTING",
    "MAX_TEXT_BYTES",
    "OFF",
    "RAW_TOKENS",
    "REFERENCE_LENGTH",
    "Block",
    "Draft",
    "EntityType",
    "Kind",
    "RecordKind",
    "Role",
    "Settings",
    "config_path",
    "for_clients",
    "inert",
    "install_command",
    "known_filters",
    "label",
    "nesting",
    "parsed_json",
    "project_of",
    "repository_of",
    "storable",
    "too_deep",
    "truncate",
]
