"""The base of all typed settings, and their errors in users' terms."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from pipescape.errors import UserError, suggestion


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """The settings, or a UserError that names each bad key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            schema = cls.model_json_schema()
            raise UserError("\n".join(_explain(each, schema) for each in error.errors())) from None


def _explain(error: Mapping[str, Any], schema: dict[str, Any]) -> str:
    key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in error["loc"]).lstrip(".")
    if error["type"] == "extra_forbidden":
        known = _keys_at(error["loc"][:-1], schema)
        hint = suggestion(str(error["loc"][-1]), known) or f" The keys are {', '.join(known)}."
        return f"{key}: unknown key.{hint}"
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    if error["type"] not in ("value_error", "missing"):
        message += f", not {error['input']!r}"
    message += "" if message.endswith("?") else "."
    return f"{key}: {message}" if key else message


def _keys_at(location: tuple, schema: dict[str, Any]) -> list[str]:
    node = schema
    for part in location:
        node = node.get("items", {}) if isinstance(part, int) else node["properties"][part]
        node = node.get("anyOf", [node])[0]
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
    return list(node.get("properties", ()))


def merged(base: Any, update: Any) -> Any:
    """Mappings are merged and all else is replaced, as in Snakemake's config."""
    if isinstance(base, dict) and isinstance(update, dict):
        return base | {key: merged(base.get(key), value) for key, value in update.items()}
    return update
