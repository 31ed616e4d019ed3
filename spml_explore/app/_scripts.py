"""Writing the scripts of Copy as Python. Values go through ``repr``, so text stays text."""

from typing import Any

_LONGEST_CALL = 76


def call(function: str, /, *code: str, **options: Any) -> str:
    """``function(code, name=value)``, with an argument a line if it is long."""
    arguments = [*code, *(f"{name}={value!r}" for name, value in options.items())]
    if len(line := f"{function}({', '.join(arguments)})") <= _LONGEST_CALL:
        return line
    return "".join([f"{function}(\n", *(f"    {argument},\n" for argument in arguments), ")"])


def assignment(variable: str, package: str, function: str, /, *code: str, **options: Any) -> str:
    """``variable = function(...)``, with its import from a package of ours."""
    return (
        f"from spml_explore.{package} import {function}\n"
        f"{variable} = {call(function, *code, **options)}"
    )


def tidied(script: str) -> str:
    """The script with its imports gathered at the top, and no empty lines below them."""
    lines = [line for line in script.split("\n") if line.strip()]
    imports = {line for line in lines if line.startswith(("import ", "from "))}
    ordered = sorted(imports, key=lambda line: ("spml_explore" in line, line[0] == "f", line))
    return "\n".join([*ordered, "", *(line for line in lines if line not in imports), ""]).lstrip()
