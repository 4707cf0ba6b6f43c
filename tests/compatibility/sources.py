"""What can be read from the sources without building them."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path


def environment_variables(root: Path) -> Iterator[str]:
    """The names in capitals that are quoted in a file which reads the environment."""
    patterns = {
        "libtemper": ["src/**/*.cpp"],
        "libblas": ["compat/blas/**/*.cpp", "compat/common/*.cpp"],
        "libclblast": ["compat/clblast/*.cpp", "compat/common/report.cpp"],
        "cublas": ["compat/cublas/*.cpp", "compat/common/*.cpp"],
    }
    for library, own in patterns.items():
        for path in (path for pattern in own for path in root.glob(pattern)):
            text = path.read_text()
            if re.search(r"(getenv|environment_variable)\(", text):
                for name in re.findall(r'"(HOME|[A-Z]+(?:_[A-Z]+)+)"', text):
                    yield f"{library} {name}"


def describe_parameter(name: str, place: str, annotation: ast.expr | None) -> Iterator[str]:
    yield f"{name} {place}"
    # A line for each member of a union, so that it may grow.
    for alternative in ast.unparse(annotation).split(" | ") if annotation else ():
        yield f"{name} takes {alternative}"


def describe_function(function: ast.FunctionDef, name: str) -> Iterator[str]:
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    required = []
    for position, (argument, default) in enumerate(
        zip(positional + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True)
    ):
        parameter = f"{name}({argument.arg})"
        place = f"is at {position}" if argument in positional else "is a keyword"
        place += " only" if argument in arguments.posonlyargs else ""
        yield from describe_parameter(parameter, place, argument.annotation)
        if default is None:
            required.append(argument.arg)
        else:
            yield f"{parameter} defaults to {ast.unparse(default)}"
    yield f"{name} requires ({', '.join(required)})"
    if function.returns:
        yield f"{name} returns {ast.unparse(function.returns)}"


def describe_class(definition: ast.ClassDef, name: str) -> Iterator[str]:
    for trait in definition.bases + definition.decorator_list:
        yield f"{name} is {ast.unparse(trait)}"
    required, position, is_keyword = [], 0, False
    for member in definition.body:
        if isinstance(member, ast.FunctionDef) and not re.match(r"_[^_]", member.name):
            yield from describe_function(member, f"{name}.{member.name}")
        elif isinstance(member, ast.AnnAssign) and ast.unparse(member.annotation) == "KW_ONLY":
            is_keyword = True
        elif isinstance(member, ast.AnnAssign):
            field = f"{name}.{ast.unparse(member.target)}"
            place = "is a keyword" if is_keyword else f"is at {position}"
            position += 1
            yield from describe_parameter(field, place, member.annotation)
            if member.value is None:
                required.append(ast.unparse(member.target))
            else:
                yield f"{field} defaults to {ast.unparse(member.value)}"
    yield f"{name} requires ({', '.join(required)})"


def python_module(package: Path) -> Iterator[str]:
    """The names of `__all__`, each as the module that it is imported from defines it."""
    statements = ast.parse((package / "__init__.py").read_text()).body
    assigned = {ast.unparse(s.targets[0]): s.value for s in statements if isinstance(s, ast.Assign)}
    yield from assigned
    public = ast.literal_eval(assigned["__all__"])
    # Those that are imported on first use stand under `if TYPE_CHECKING`.
    statements += [inner for s in statements if isinstance(s, ast.If) for inner in s.body]
    for statement in statements:
        if not (isinstance(statement, ast.ImportFrom) and statement.level and statement.module):
            continue
        names = {alias.name: alias.asname or alias.name for alias in statement.names}
        (source,) = package.glob(f"{statement.module}.py*")
        for definition in ast.parse(source.read_text()).body:
            name = names.get(getattr(definition, "name", ""), "")
            if name in public and isinstance(definition, ast.FunctionDef):
                yield from describe_function(definition, name)
            elif name in public and isinstance(definition, ast.ClassDef):
                yield from describe_class(definition, name)
