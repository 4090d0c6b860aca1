"""The catalogue in words: for `list`, for `explain` and for docs/catalogue.md."""

import inspect
import itertools
from collections.abc import Iterable
from typing import Any

from besovcheck.running.entries import Entry, entries
from besovcheck_properties.catalogue import catalogue, function_names
from besovcheck_properties.property import Property
from besovcheck_reference import public

_INTRODUCTION = """\
# Catalogue

Every property that `besovcheck run` checks, with its place in Suzuki's paper (arXiv 1810.08033, version 1).
`besovcheck explain ID` adds how a property's tolerance is derived. This page is made from the code:

```sh
besovcheck list --markdown > docs/catalogue.md
```

Parameters such as d, m and ε are sampled, so a property that holds is `passed`. Within one case, a claim about a
network on a whole domain goes to the provers, and the result counts the cases that they proved.
"""
_NOT_CHECKED = (
    (
        "Statements with ≲ or ≍",
        "An unnamed constant can absorb any finite set of cases",
        "Inequalities with explicit constants, derived from the proofs",
    ),
    (
        "The equivalence of the function norm and the coefficient norm (Eq. 14), in general",
        "Its constants are not given",
        "A derived upper constant and an empirical lower one, for splines with p, q ≥ 1",
    ),
    (
        "The lower bounds on widths (Eqs. 6 and 7, Proposition 2)",
        "They range over every linear method",
        "The gap between keeping whole levels and keeping the largest terms",
    ),
    (
        "The risk bounds (Theorems 2 and 3, Proposition 4)",
        "They are worst cases over a ball, for an exact least-squares network that nobody can compute",
        "The arithmetic of the rates; `besovcheck rates` runs experiments, which prove nothing",
    ),
    (
        "The lower bounds on the risk (Proposition 3, Theorem 4)",
        "They range over every estimator, or every linear one",
        "The arithmetic of the rates",
    ),
    (
        "Lemma 2 for functions with p < 1",
        "No linear quasi-interpolant is bounded on L^p",
        "The same claims, starting from coefficients",
    ),
    (
        "Any statement for all d, m and ε at once",
        "That takes a proof about the construction, and besovcheck reads only its output",
        "Pinned and generated parameters",
    ),
)


def describe_property(prop: Property, variant: str | None = None) -> dict[str, Any]:
    variants = [entry.variant for entry in entries(True).values() if entry.prop is prop and entry.variant]
    facts = {name: getattr(prop, name) for name in ("id", "statement", "source", "needs", "tolerance", "expected")}
    return {**facts, "id": Entry(prop, variant).id, "variant": variant, "variants": variants}


def describe_function(name: str) -> dict[str, Any]:
    """From the reference's function of that name. What it takes beyond the required is its own affair."""
    function = getattr(public, name)
    required = [p.name for p in inspect.signature(function).parameters.values() if p.default is p.empty]
    summary = (inspect.getdoc(function) or "").partition("\n\n")[0]
    return {
        "name": name,
        "signature": f"{name}({', '.join(required)})",
        "summary": " ".join(summary.split()),
        "properties": [prop.id for prop in catalogue() if name in prop.needs],
    }


def markdown() -> str:
    sections = [_INTRODUCTION]
    for family, members in itertools.groupby(catalogue(), lambda prop: prop.family):
        rows = (
            (f"`{prop.id}`", _statement(prop), prop.source, _code(prop.needs), ", ".join(variants))
            for prop in members
            for variants in [describe_property(prop)["variants"]]
        )
        sections.append(_table(family, ("Property", "Statement", "In the paper", "Needs", "Variants"), rows))
    functions = map(describe_function, function_names())
    calls = ((f"`{function['signature']}`", function["summary"]) for function in functions)
    sections.append(_table("Functions that an implementation may define", ("Function", "Gives"), calls))
    header = ("In the paper", "Why not", "What is checked instead")
    return "\n".join([*sections, _table("What is not checked, and why", header, _NOT_CHECKED)])


def _statement(prop: Property) -> str:
    return f"{prop.statement} Expected to be refuted: {prop.expected}" if prop.expected else prop.statement


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _table(title: str, header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    escapes = str.maketrans({letter: f"\\{letter}" for letter in "|*<"})
    lines = (f"| {' | '.join(cell.translate(escapes) for cell in row)} |\n" for row in rows)
    return f"## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}\n{''.join(lines)}"
