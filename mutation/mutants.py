"""Listing the mutants that Cosmic Ray's operators make, and drawing a sample of them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

_BLUNT = re.compile(
    r"BinaryOperator_(Add|Sub|Mul|Div|FloorDiv|Mod|Pow)_(Mod|Pow|.Shift|Bit)"
    r"|BinaryOperator_(.Shift|Bit\w+)_(Div|Mod|Pow)"
    r"|ComparisonOperator_(Eq|NotEq|Lt|LtE|Gt|GtE)_Is"
    r"|UnaryOperator_\w+_(Invert|Not)$"
    r"|ExceptionReplacer|Variable"
)
"""Left out: such mutants as `x >> y` for `x + y` mostly crash, and would flatter the score."""
_ACCOUNTING = re.compile(r"\s*[\w.]*budget\.spend\(")
"""Left out: a statement that counts effort changes when a prover stops, and never what it finds."""


@dataclass(frozen=True)
class Mutant:
    id: str
    """Made from the text of the line, so that it outlives edits elsewhere."""
    path: str
    line: int
    statement: range
    is_definition: bool
    """Outside the body of any function."""
    operator: str
    occurrence: int

    def applied_to(self, source: str) -> str:
        return str(mutate_code(source, plugins.get_operator(self.operator)(), self.occurrence))


def drawn(mutants: Iterable[Mutant], size: int, seed: int) -> list[Mutant]:
    """A uniform sample. A larger one with the same seed starts with the smaller."""
    return sorted(mutants, key=lambda mutant: _digest(seed, mutant.id))[:size]


def mutants_of(tree: Path, path: str) -> Iterator[Mutant]:
    source = (tree / path).read_text(encoding="utf-8")
    lines, nodes = source.split("\n"), list(ast_nodes(get_ast(source)))
    repeats: Counter[str] = Counter()
    for name in plugins.operator_names():
        if _BLUNT.search(name):
            continue
        operator = plugins.get_operator(name)()
        places = ((node, start) for node in nodes for start, _ in operator.mutation_positions(node))
        for occurrence, (node, (line, column)) in enumerate(places):
            statement = _statement(node, line)
            if not (_is_annotation(node) or _ACCOUNTING.match(lines[statement.start - 1])):
                text = lines[line - 1]
                place = _digest(path, text.strip(), len(text) - column, name)
                repeats[place] += 1
                id = _digest(place, repeats[place])
                yield Mutant(id, path, line, statement, _is_definition(node), name, occurrence)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def _is_annotation(node: Any) -> bool:
    while node.parent is not None:
        before = node.get_previous_sibling()
        if before == "->" or (before == ":" and node.parent.type in ("tfpdef", "annassign")):
            return True
        node = node.parent
    return False


def _is_definition(node: Any) -> bool:
    suite = node.search_ancestor("suite")
    return suite is None or suite.search_ancestor("funcdef") is None


def _statement(node: Any, line: int) -> range:
    """The lines of the simple statement around a node, or else its own line."""
    statement = node.search_ancestor("simple_stmt")
    return range(statement.start_pos[0], statement.end_pos[0]) if statement else range(line, line + 1)
