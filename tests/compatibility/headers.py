"""What the installed headers declare, read from Clang's syntax tree."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# One version, because versions spell types differently.
CLANG = "clang-22"
C = ["-xc", "-std=c99"]
CXX = ["-xc++", "-std=c++20"]

Node = dict[str, Any]

FUNCTIONS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl"}
RECORDS = {"RecordDecl", "CXXRecordDecl"}
WRAPPERS = {"FunctionTemplateDecl", "ClassTemplateDecl", "LinkageSpecDecl", "FriendDecl"}


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


def public_members(record: Node) -> Iterator[Node]:
    access = "private" if record["tagUsed"] == "class" else "public"
    for member in record.get("inner", []):
        access = member.get("access", access)
        if access == "public":
            yield member


def describe_record(record: Node, name: str) -> Iterator[str]:
    packing = {"PackedAttr", "AlignedAttr", "MaxFieldAlignmentAttr"}
    members = list(public_members(record))
    is_repacked = any(member["kind"] in packing for member in members)
    yield f"{record['tagUsed']} {name}" + (" with unusual packing" if is_repacked else "")
    for base in record.get("bases", []):
        yield f"{name} derives from {base['access']} {base['type']['qualType']}"

    fields = [member for member in members if member["kind"] == "FieldDecl"]
    for position, field in enumerate(fields):
        oddities = [part["kind"] for part in field.get("inner", []) if part["kind"] in packing]
        oddities += ["bit-field"] if field.get("isBitfield") else []
        words = [field["type"]["qualType"], field.get("name", ""), *oddities]
        yield f"{name} member {position:02}: {' '.join(words)}"
    # A C struct is compiled into its callers, so it can grow only if it states its size.
    if record["kind"] == "RecordDecl" and fields[0].get("name") != "struct_size":
        yield f"{name} has {len(fields)} members"
    for member in members:
        yield from describe(member, f"{name}::")


def enum_value(node: Node) -> int | None:
    """An explicit value lies below the conversions that the enum's type calls for."""
    if node["kind"] == "ConstantExpr":
        return int(node["value"])
    values = (enum_value(child) for child in node.get("inner", []))
    return next((value for value in values if value is not None), None)


def describe(node: Node, scope: str = "") -> Iterator[str]:
    kind, name = node.get("kind"), scope + node.get("name", "")
    if node.get("isImplicit") or node.get("explicitlyDeleted") or node.get("name") == "detail":
        return
    if kind == "NamespaceDecl":
        for child in node.get("inner", []):
            yield from describe(child, f"{name}::")
    elif kind in WRAPPERS:
        for child in node.get("inner", []):
            if not children(child, "TemplateArgument"):  # Else it is an instance.
                yield from describe(child, scope)
    elif kind in RECORDS and node.get("completeDefinition"):
        yield from describe_record(node, name)
    elif kind == "EnumDecl":
        value = -1
        for constant in children(node, "EnumConstantDecl"):
            stated = enum_value(constant)
            value = value + 1 if stated is None else stated
            yield f"{name}::{constant['name']} = {value}"
    elif kind in FUNCTIONS:
        yield f"{name}: {node['type']['qualType']}"
        parameters = children(node, "ParmVarDecl")
        for position, parameter in enumerate(parameters):
            if "init" in parameter:
                yield f"{name} of {len(parameters)} arguments may be called with {position}"
    elif kind in {"TypedefDecl", "TypeAliasDecl", "VarDecl"}:
        yield f"{name} is {node['type']['qualType']}"


def declarations_in(header: Path, language: list[str], prefix: str) -> Iterator[str]:
    """Those whose names hold `prefix`."""
    include = next(folder for folder in header.parents if folder.name == "include")
    dump = ["-skip-function-bodies", "-ast-dump=json", f"-ast-dump-filter={prefix}"]
    command = [CLANG, "-fsyntax-only", "-w", f"-I{include}", *language]
    command += [word for option in dump for word in ("-Xclang", option)]
    text = subprocess.check_output([*command, header], text=True)
    for tree in re.findall(r"^\{$.*?^\}", text, re.MULTILINE | re.DOTALL):
        yield from describe(json.loads(tree))


def declarations(root: Path) -> Iterator[str]:
    own, clblast = root / "include/temper", root / "compat/clblast/include"
    for name in ("tuning", "expression", "lapack"):  # These include all the others.
        yield from declarations_in(own / f"{name}.h", C, "temper_")
        yield from declarations_in(own / f"{name}.hpp", CXX, "temper")
    yield from declarations_in(clblast / "clblast_c.h", C, "CLBlast")
    yield from declarations_in(clblast / "clblast.h", CXX, "clblast")
