"""What the file of a method or a shift group says, read without running it."""

import ast
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from shiftcraft.errors import suggestion
from shiftcraft.study.artifacts import digest
from shiftcraft.study.fields import Count, Names, Strict

MAX_BYTES = 1_000_000


class Declaration(Strict):
    """The class attributes of a method that planning needs."""

    overlaps: Names = []
    # At the usual setting of 64, with which it scales.
    batch_size: Count = 64
    # Its cost, in plain training steps.
    passes: Annotated[float, Field(gt=0)] = 1
    needs_resnet: bool = False
    # The width of a layer before the classifier.
    embedding: Count | None = None


@dataclass(frozen=True)
class Script:
    """A job gets the text itself, so an edit during a sweep cannot mix two versions."""

    file: Path
    text: str
    tree: ast.Module

    @classmethod
    def read(cls, file: Path) -> "Script":
        if not file.is_file():
            raise ValueError(f"there is no file {file}; correct the path")
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"{file} has over {MAX_BYTES:,} bytes; name a Python file")
        try:
            with tokenize.open(file) as opened:
                text = opened.read()
            return cls(file, text, ast.parse(text, str(file)))
        except (SyntaxError, ValueError) as error:
            raise ValueError(f"{file} is not valid Python: {error}; correct it") from None

    @property
    def digest(self) -> str:
        return digest(self.text)

    @property
    def context(self) -> dict[str, str]:
        return {"file": str(self.file), "text": self.text}

    def definition(self, kind: type[ast.ClassDef | ast.FunctionDef], name: str) -> ast.AST:
        found = {node.name: node for node in self.tree.body if isinstance(node, kind)}
        if name not in found:
            word = "class" if kind is ast.ClassDef else "function"
            hint = suggestion(name, found, otherwise="define it")
            raise ValueError(f"{self.file} has no {word} {name}; {hint}")
        return found[name]


def declared(script: Script, name: str, groups: tuple[str, ...]) -> Declaration:
    """`groups` are all that it may overlap."""
    own, where = script.definition(ast.ClassDef, name), f"{name} in {script.file}"
    stated = {
        target.id: node.value
        for node in ast.iter_child_nodes(own)
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        if isinstance(target, ast.Name) and target.id in Declaration.model_fields
    }
    try:
        declaration = Declaration(**{key: ast.literal_eval(node) for key, node in stated.items()})
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise ValueError(f"{error['loc'][0]} of {where}: {error['msg']}") from None
    except ValueError:
        raise ValueError(f"write {' and '.join(stated)} of {where} as plain values") from None
    for group in declaration.overlaps:
        if group not in groups:
            raise ValueError(f"{where} overlaps no group {group!r}; {suggestion(group, groups)}")
    return declaration
