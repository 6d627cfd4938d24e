"""Specs: `NAME` or `NAME:key=value,key=value`, the one way to name a game or an agent."""

import functools
import inspect
import re
import typing
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar, cast

from pydantic import Field, TypeAdapter, ValidationError

from azero.errors import AzeroError, unknown

F = TypeVar("F", bound=Callable[..., object])

# The colon of a Windows drive is followed by a slash, and belongs to the name.
_NAME_END = re.compile(r":(?![\\/])")
# A comma only separates options where a key follows, so that a path may hold one.
_OPTION_END = re.compile(r",(?=\s*[\w-]+\s*=)")
# A command line may hold anything, so it takes the rest of the spec.
_COMMAND = re.compile(r"(?:^|,)\s*cmd\s*=", re.IGNORECASE)
_ANY_KIND = Annotated[int | float | bool | str, Field(union_mode="left_to_right")]


def split_spec(spec: str) -> tuple[str, str]:
    """The name in a spec, and all that follows its colon."""
    name, *rest = _NAME_END.split(spec, maxsplit=1)
    return name.strip(), "".join(rest)


def parse_spec(spec: str) -> tuple[str, dict[str, str]]:
    """The name in a spec, and its options as text."""
    name, text = split_spec(spec)
    text, *command = _COMMAND.split(text, maxsplit=1)
    text = text.strip(" ,")
    options: dict[str, str] = {}
    for option in _OPTION_END.split(text) if text else ():
        key, equals, value = option.partition("=")
        key = key.strip().lower().replace("-", "_")
        if not (key and equals):
            raise AzeroError(f"cannot read {spec!r}; write options as NAME:key=value,key=value")
        if key in options:
            raise AzeroError(f"{spec!r} sets {key} twice; keep one")
        options[key] = value.strip()
    if command:
        options["cmd"] = command[0].strip()
    return name, options


def format_spec(name: str, options: Mapping[str, object]) -> str:
    """The spec that `parse_spec` reads as `name` and `options`."""
    text = ",".join(
        f"{key}={str(value).lower() if isinstance(value, bool) else value}"
        for key, value in options.items()
    )
    return f"{name}:{text}" if text else name


def file_name(spec: str) -> str:
    """A spec as a name that every file system takes: `connect4-width8-height7`."""
    safe = "".join(c if c.isalnum() or c in "._" else "-" for c in spec.replace("=", ""))
    return safe.strip("-.")


def defaults_of(factory: Callable[..., object]) -> dict[str, Any]:
    """The options that `factory` takes, which are its named parameters with a default."""
    parameters = inspect.signature(factory).parameters.values()
    named = (p for p in parameters if p.kind is not p.POSITIONAL_ONLY)
    return {p.name: p.default for p in named if p.default is not p.empty}


def convert_options(
    name: str, factory: Callable[..., object], options: Mapping[str, object]
) -> dict[str, Any]:
    """Turn options from text into the types that `factory` declares, or else of its defaults."""
    defaults = defaults_of(factory)
    declared = factory.__init__ if isinstance(factory, type) else factory  # type: ignore[misc]
    hints = typing.get_type_hints(declared, include_extras=True)
    converted = {}
    for key, text in options.items():
        if key not in defaults:
            raise unknown(f"option of {name}", key, defaults)
        guessed = _ANY_KIND if defaults[key] is None else type(defaults[key])
        converted[key] = convert_text(f"{name}:{key}", hints.get(key, guessed), text)
    return converted


def checked(name: str) -> Callable[[F], F]:
    """Give the keyword arguments of a function the checks that the options of a spec get."""

    def decorate(function: F) -> F:
        @functools.wraps(function)
        def call(*arguments: object, **options: object) -> object:
            return function(*arguments, **convert_options(name, function, options))

        return cast(F, call)

    return decorate


def convert_text(setting: str, kind: Any, text: object) -> Any:
    try:
        return TypeAdapter(kind).validate_python(text)
    except ValidationError as error:
        raise invalid(error, setting) from None


def invalid(error: ValidationError, setting: str = "") -> AzeroError:
    """The first complaint of a failed validation, as one line."""
    first = error.errors()[0]
    reason = first["msg"].removeprefix("Value error, ")
    setting = setting or ".".join(map(str, first["loc"]))
    if not setting or isinstance(first["input"], dict):
        return AzeroError(f"{setting}: {reason}" if setting else reason)
    return AzeroError(f"{setting}={first['input']}: {reason[0].lower()}{reason[1:]}")
