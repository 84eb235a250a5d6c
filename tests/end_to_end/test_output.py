import json
import os
import subprocess
import sys

import pytest

from conformance.kube.waiting import until


@pytest.mark.cluster
def test_a_run_whose_reader_has_gone_still_ends_by_its_verdict(conformance):
    cases = conformance.case("quick", "steps: [{eventually: {pod: leader}}]")
    process = conformance.start("run", "--cases", cases, "--out", conformance.out).process
    process.stdout.readline()
    process.stdout.close()
    try:
        assert until(lambda: process.poll() is not None, 120)
    finally:
        process.kill()
    assert (process.returncode, conformance.verdicts) == (0, {"quick": "pass"})
    reader, writer = os.pipe()
    os.close(reader)
    judged = subprocess.run([sys.executable, "-m", "conformance", "judge", conformance.out], stdout=writer)
    assert judged.returncode == 0


def test_no_text_of_a_case_becomes_a_ci_runners_command(conformance):
    cases = conformance.case("case", "steps: [{eventually: {pod: leader}}]")
    [path] = cases.iterdir()
    title = "a\n::error::title ##[error]"
    path.write_text(path.read_text().replace("title: case", f"title: {json.dumps(title)}"))
    listed, as_json = (conformance("list", "--cases", cases, *more).text for more in ([], ["--json"]))
    path.write_text(f"{path.read_text()}\n{json.dumps(title)}: 1")
    for text in (listed, as_json, conformance("lint", cases).text):
        assert "::error::title" in text and "##[" not in text
        assert not any(line.lstrip().startswith("::") for line in text.splitlines())
    assert json.loads(as_json)[0]["title"] == title
