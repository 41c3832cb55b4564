"""Applying a pydantic schema to a whole column of values at once."""

from functools import cache
from typing import Any, NotRequired, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError


@cache
def adapter(schema: Any) -> TypeAdapter[Any]:
    """Validators are built on first use, so that a command pays only for the schemas that it needs."""
    return TypeAdapter(schema)


@cache
def column_of(record_schema: type, field: str) -> TypeAdapter[Any]:
    """The schema of one field of many records. Columns validate several times faster than records."""
    hint = get_type_hints(record_schema, include_extras=True)[field]
    return adapter(list[get_args(hint)[0] if get_origin(hint) is NotRequired else hint])  # type: ignore[misc]


def rejected(column: TypeAdapter[Any], values: list[Any]) -> list[int]:
    """The indexes of the values that the schema refuses."""
    try:
        column.validator.validate_python(values)
    except ValidationError as error:
        details = error.errors(include_url=False, include_context=False, include_input=False)
        return [int(detail["loc"][0]) for detail in details]
    return []
