"""The templates of the HTML pages, in which every value is escaped."""

from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from besovcheck.reports.outline import lines


def render_page(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("besovcheck.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else lines(value),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
