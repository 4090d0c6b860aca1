import json
from pathlib import Path

from besovcheck_properties.catalogue import catalogue, function_names


def test_the_catalogue_page_is_current(project):
    page = Path(__file__).parents[1] / "docs" / "catalogue.md"
    assert page.read_text(encoding="utf-8") == project.command("list", "--markdown").out, (
        "run: besovcheck list --markdown > docs/catalogue.md"
    )


def test_list_gives_every_property_and_describes_every_function(project):
    listed = json.loads(project.command("list", "--json").out)["properties"]
    assert [entry["id"] for entry in listed if not entry["variant"]] == [prop.id for prop in catalogue()]
    assert all(entry["statement"] and entry["source"] for entry in listed)
    functions = json.loads(project.command("list", "--functions", "--json").out)["functions"]
    assert [function["name"] for function in functions if function["summary"]] == function_names()


def test_explain_shows_the_tolerance_and_names_the_nearest_id(project):
    assert "unit roundoff" in project.command("explain", "bspline.values.float64").out
    assert "did you mean lemma1.error?" in project.refusal("explain", "lemma.error")
