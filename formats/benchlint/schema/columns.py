"""A record's schema as columns. Validating columns is several times as quick as validating records."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Annotated, Any, NotRequired, Required, cast, get_args, get_origin, get_type_hints

from typing_extensions import TypedDict

from benchlint.schema.fields import Alias, Constraints, FieldType, JsonValue, Role

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic_core import ErrorDetails, SchemaValidator, ValidationError


@cache
def adapter(hint: Any) -> "TypeAdapter[object]":
    """Validators are built on first use, so that a command pays only for those that it needs."""
    from pydantic import TypeAdapter

    return TypeAdapter(hint)


def plain_core_schema(hint: object) -> dict[str, object] | None:
    """That of a constrained number or text, like any id or answer; None for all else, which pydantic has to build.

    Importing pydantic's builder takes a third of a small check, and its validator a twentieth.
    """
    base, *metadata = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    if base not in (int, str, float, bool) or not all(
        isinstance(item, Constraints | FieldType | Alias) for item in metadata
    ):
        return None
    schema: dict[str, object] = {"type": base.__name__}
    for item in metadata:
        if isinstance(item, Constraints):
            schema |= item.keywords
    return schema


def list_of(hint: object) -> object:
    return list[hint]  # type: ignore[valid-type]


def typed_dict(name: str, hints: Mapping[str, object], *, total: bool = True) -> type:
    make: Any = TypedDict
    return cast(type, make(name, hints, total=total))


class Column:
    """One field of many records."""

    def __init__(self, name: str, hint: object) -> None:
        self.name = name
        self.is_required = get_origin(hint) is not NotRequired
        self.hint = get_args(hint)[0] if get_origin(hint) in (Required, NotRequired) else hint
        self.base, *metadata = get_args(self.hint) if get_origin(self.hint) is Annotated else (self.hint,)
        types = [item for item in metadata if isinstance(item, FieldType)]
        self.type = types[-1] if types else FieldType() if self.base is str else JsonValue()
        aliases = [key for item in metadata if isinstance(item, Alias) for key in item.keys]
        is_exact = any(isinstance(item, Alias) and item.is_exact for item in metadata)
        self.keys = (name,) if is_exact else tuple(dict.fromkeys([name, *aliases, *self.type.aliases]))
        """Where a reference may hold it, in order of preference."""
        varying = [key for item in metadata if isinstance(item, Alias) and item.varies for key in item.keys]
        self.varying_keys = () if is_exact else tuple(varying)
        self.role = self.type.role
        self.is_renamed = any(getattr(item, "validation_alias", None) for item in metadata)
        """By pydantic's `Field(alias=...)`."""

    @cached_property
    def items(self) -> "Column":
        """For a field that is a list, its items as a column of their own."""
        return Column(self.name, get_args(self.base)[0])

    @cached_property
    def _validator(self) -> "TypeAdapter[object] | SchemaValidator":
        from pydantic_core import SchemaValidator

        items = plain_core_schema(self.hint)
        return SchemaValidator({"type": "list", "items_schema": items}) if items else adapter(list_of(self.hint))

    def errors(self, values: list[object]) -> "list[ErrorDetails]":
        try:
            self._validator.validate_python(values, strict=True)
        except ValueError as error:  # importing its subclass here would take longer than judging a line of scores
            return cast("ValidationError", error).errors(include_url=False, include_context=False, include_input=False)
        return []

    def refused(self, values: list[object]) -> list[int]:
        """The indexes of the values that the schema refuses."""
        return cast(list[int], list({error["loc"][0]: None for error in self.errors(values)}))

    def demand(self, value: object) -> str:
        """What the schema asks of a refused value, to follow "it must"."""
        errors = self.errors([value])  # none for a number that was refused only because it may have been rounded
        return self.demand_of(errors[0]) if errors else "be written in full"

    def demand_of(self, error: "ErrorDetails") -> str:
        is_constraint = not error["type"].endswith(("_type", "_mismatch")) and error["type"] != "string_unicode"
        if self.type.wanted and not is_constraint:
            return f"be {self.type.wanted}"
        _, should, demand = error["msg"].partition(" should ")
        return demand.partition(" after validation")[0] if should else f"pass this check: {error['msg']}"


class Schema:
    """The columns of a TypedDict, in its order."""

    def __init__(self, record: type) -> None:
        self.record = record
        hints = get_type_hints(record, include_extras=True)
        self.columns = tuple(Column(name, hint) for name, hint in hints.items())
        self.required_keys = tuple(column.name for column in self.columns if column.is_required)
        self.config: Mapping[str, object] = getattr(record, "__pydantic_config__", {})

    @cached_property
    def id(self) -> Column:
        return self.with_role("id")[0]

    @cached_property
    def prediction(self) -> Column:
        return self.with_role("prediction")[0]

    @cached_property
    def references(self) -> Column:
        return self.with_role("references")[0]

    def with_role(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if column.role in roles]


schema_of = cache(Schema)
