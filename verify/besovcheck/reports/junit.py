"""The report as JUnit XML, for a CI system's test tab."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from besovcheck.printable import printable
from besovcheck.report import Report, Result, Verdict
from besovcheck.reports import outline

_TOTALS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> str:
    root = Element("testsuites", name="besovcheck")
    suite = SubElement(root, "testsuite", name="besovcheck")
    if setting := outline.setting(report):
        properties = SubElement(suite, "properties")
        for name, value in setting.items():
            SubElement(properties, "property", name=name, value=printable(value))
    suite.extend([_case(result) for result in report.results])
    if report.exit_status == 2:
        # CI systems show a suite of nothing but skips in green.
        empty = SubElement(suite, "testcase", classname="besovcheck", name="anything was checked")
        SubElement(empty, "error", type="empty", message=printable(report.why_empty))
    totals = {total: str(len(suite.findall(f"testcase/{tag}"))) for total, tag in _TOTALS.items()}
    for element in (root, suite):
        element.attrib.update(tests=str(len(suite.findall("testcase"))), **totals)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _case(result: Result) -> Element:
    family = result.id.partition(".")[0] if "." in result.id else "certify"
    case = Element("testcase", classname=printable(f"besovcheck.{family}"), name=printable(result.id))
    told = [f"{name}: {fact}" for name, fact in outline.facts(result).items()]
    if outline.needs_attention(result):
        message = printable(result.details.get("regressed", result.message))
        problem = SubElement(
            case, "failure" if result.failed else "error", type=outline.label(result), message=message
        )
        problem.text = outline.lines("\n".join([*told, "", result.details.get("script", "")]).rstrip())
    elif result.verdict in (Verdict.SKIPPED, Verdict.EXPECTED):
        reason = result.details["expected"] if result.verdict is Verdict.EXPECTED else result.message
        SubElement(case, "skipped", type=str(result.verdict), message=printable(reason))
    else:
        SubElement(case, "system-out").text = printable(f"{result.verdict}: {result.message}")
    return case
