"""JUnit XML: a test case for each rule, which fails exactly when it fails the check."""

from collections import Counter, defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import pyarrow as pa

from tundish.contracts.destination import Destination
from tundish.plugins.reports.check.excerpt import Finding, FirstFindings
from tundish.plugins.reports.check.text import for_xml, shortened
from tundish.results.check import CheckResult
from tundish.results.summary import Summary
from tundish.wording import count, listing

_MOST_FINDINGS = 200
_LONGEST = 500


class JUnitWriter(Destination):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._findings = FirstFindings(_MOST_FINDINGS)
        self._severities: dict[str, Counter[str]] = defaultdict(Counter)

    def findings(self, findings: pa.Table) -> None:
        self._findings.add(findings)
        groups = findings.group_by(["rule", "severity"], use_threads=False)
        for group in groups.aggregate([([], "count_all")]).to_pylist():
            self._severities[group["rule"]][group["severity"]] += group["count_all"]

    def finish(self, result: CheckResult) -> None:
        summary, examples = result.summary, self._findings.by_rule()
        root = Element("testsuites")
        suite = SubElement(root, "testsuite", name=for_xml(summary.input))
        for rule in dict.fromkeys([*summary.rules, *examples]):
            self._add_case(suite, summary, rule, examples.get(rule, []))
        verdict = _case(suite, summary, "verdict")
        if not summary.ok:
            SubElement(verdict, "failure", message=for_xml(summary.verdict))
        SubElement(suite, "system-out").text = for_xml(str(result))
        tags = {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}
        totals = {name: str(len(suite.findall(path))) for name, path in tags.items()}
        suite.attrib.update(totals, errors="0")
        root.attrib.update(tests=totals["tests"], failures=totals["failures"], errors="0")
        indent(root)
        ElementTree(root).write(self._path, encoding="utf-8", xml_declaration=True)

    def _add_case(
        self, suite: Element, summary: Summary, rule: str, examples: list[Finding]
    ) -> None:
        case, sizes = _case(suite, summary, rule), self._severities[rule]
        lines = [_line(finding) for finding in examples]
        if more := sizes.total() - len(lines):
            lines.append(f"... and {more:,} more in findings.csv")
        text = for_xml("\n".join(lines))
        if not summary.ok and (sizes["error"] or (summary.strict and sizes["warning"])):
            message = listing(count(size, f"{level} finding") for level, size in sizes.items())
            SubElement(case, "failure", message=message).text = text
        elif lines:
            SubElement(case, "system-out").text = text
        elif rule in summary.idle_rules:
            SubElement(case, "skipped", message="It judged no row.")


def _case(suite: Element, summary: Summary, name: str) -> Element:
    return SubElement(suite, "testcase", classname=for_xml(summary.input), name=for_xml(name))


def _line(finding: Finding) -> str:
    place = f"row {finding['row']}" if finding["row"] else "table"
    return f"{finding['severity']}, {place}: {shortened(finding['message'], _LONGEST)}"
