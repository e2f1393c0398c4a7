"""Finding every translatable text in the source: by its syntax tree in Python, by its call in the browser."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from labeling.messages import SEPARATORS

PYTHON_PACKAGES = ("annotation", "labeling", "mlworker")
# Commands speak English only, so their own refusals may be plain text.
COMMAND_PLACES = ("management", "backups", "demo", "starter", "command.py", "server.py")

_STRING = r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_BROWSER_CALL = re.compile(rf"(?<![\w.$])(?<!function )(t|tn|tc|rich)\(\s*(?:{_STRING}(?:,\s*{_STRING})?)?")


@dataclass(frozen=True, order=True)
class Text:
    singular: str
    plural: str = ""
    context: str = ""


@dataclass
class Findings:
    files_by_text: dict[Text, set[str]] = field(default_factory=dict)
    # Calls whose text is put together as the program runs, and so cannot be in a catalogue.
    faults: list[str] = field(default_factory=list)

    def add(self, text: Text, file: str) -> None:
        self.files_by_text.setdefault(text, set()).add(file)


def extract(root: Path) -> Findings:
    findings = Findings()
    for separator in SEPARATORS.values():
        findings.add(Text(separator), "labeling/messages.py")
    trees = {
        path.relative_to(root).as_posix(): ast.parse(path.read_bytes())
        for package in PYTHON_PACKAGES
        for path in sorted((root / package).rglob("*.py"))
    }
    refusals = _refusals(list(trees.values()))
    for file, tree in trees.items():
        _extract_python(file, tree, refusals, findings)
    for path in sorted((root / "frontend").rglob("*.js")):
        if "vendor" not in path.relative_to(root).parts and path.name != "i18n.js":
            _extract_browser(path.relative_to(root).as_posix(), path.read_text("utf-8"), findings)
    return findings


def _extract_python(file: str, tree: ast.Module, refusals: list[ast.ClassDef], findings: Findings) -> None:
    names = {refusal.name for refusal in refusals if _takes_a_template(refusal)}
    within_wrappers = {
        node for refusal in refusals if refusal.name not in names for node in ast.walk(refusal)
    }
    is_command = any(place in file.split("/") for place in COMMAND_PLACES)
    for call in ast.walk(tree):
        if not isinstance(call, ast.Call) or file == "labeling/messages.py":
            continue
        name, where = _name_of(call.func), f"{file}:{call.lineno}"
        match call.args:
            case [template] if name == "phrase":
                pass
            case [_, template] if (
                name == "Message" or name in names or (name == "__init__" and call in within_wrappers)
            ):
                pass
            case [ast.Constant(str()) | ast.JoinedStr()] if name in names and not is_command:
                findings.faults.append(f"{where}: give this {name} a code and a template")
                continue
            case _:
                continue
        try:
            for text in _texts_of(template):
                findings.add(text, file)
        except ValueError:
            if file != "labeling/errors.py":
                findings.faults.append(f"{where}: write the template out in the call, and not as an f-string")


def _texts_of(template: ast.expr) -> Iterator[Text]:
    match template:
        case ast.Constant(str(singular)):
            yield Text(singular)
        case ast.Tuple([ast.Constant(str(singular)), ast.Constant(str(plural))]):
            yield Text(singular, plural)
        case ast.IfExp(body=one, orelse=other):
            yield from _texts_of(one)
            yield from _texts_of(other)
        case _:
            raise ValueError


def _extract_browser(file: str, source: str, findings: Findings) -> None:
    for call in _BROWSER_CALL.finditer(source):
        name, first, second = call[1], _unquoted(call[2]), _unquoted(call[3])
        if not first or (name in ("tn", "tc") and not second):
            line = source.count("\n", 0, call.start()) + 1
            findings.faults.append(f"{file}:{line}: write the text out in {name}(), in quotes")
        elif name == "tc":
            findings.add(Text(second, context=first), file)
        else:
            findings.add(Text(first, second if name == "tn" else ""), file)


def _unquoted(literal: str | None) -> str:
    return str(ast.literal_eval(literal)) if literal else ""


def _refusals(trees: list[ast.Module]) -> list[ast.ClassDef]:
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    names = {"Refusal"}
    while more := {node.name for node in classes if names & set(map(_name_of, node.bases))} - names:
        names |= more
    return [node for node in classes if node.name in names]


def _takes_a_template(refusal: ast.ClassDef) -> bool:
    """Others take arguments of their own, and hand a template to their base class."""
    constructors = (
        node for node in refusal.body if isinstance(node, ast.FunctionDef) and node.name == "__init__"
    )
    return all("template" in {argument.arg for argument in node.args.posonlyargs} for node in constructors)


def _name_of(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
