"""axe-core's accessibility checks, run on a page as it stands."""

from pathlib import Path

import pytest

RUN = """async () => (await axe.run({ preload: false, resultTypes: ["violations"] })).violations.flatMap((rule) =>
    rule.nodes.map((node) => `${rule.id} at ${node.target}: ${node.failureSummary}`))"""


def violations(page):
    if not page.evaluate("'axe' in window"):
        # As Node would, it looks in each folder above.
        places = (folder / "node_modules/axe-core/axe.min.js" for folder in Path(__file__).parents)
        if (script := next(filter(Path.is_file, places), None)) is None:
            pytest.skip("axe-core is not installed: run `npm install`.")
        # The app's security policy would refuse a script tag.
        page.evaluate(f"() => {{ {script.read_text(encoding='utf-8')} }}")
    return page.evaluate(RUN)
