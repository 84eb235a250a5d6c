import json
import random

from report.samples import recorded, unpacked

from conformance.report.evidence import Sheet
from conformance.report.gate import gate
from conformance.report.html import page


def test_a_thousand_failures_with_noisy_logs_stay_under_10_mb(tmp_path):
    real = recorded(out := tmp_path / "out")
    timeline, noise = next(out.rglob("timeline.jsonl")), random.Random(0)
    entries = [json.loads(line) for line in timeline.read_text().splitlines()]
    for entry in entries:
        entry |= {"text": noise.randbytes(32 * 1024).hex()} if entry["type"] == "log" else {}
    timeline.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    timeline.with_name("job.yaml").write_text(noise.randbytes(4 * 1024).hex())
    real.results = [real.results[0].model_copy(update={"dialect": f"api{n}"}) for n in range(1000)]

    (out / "index.html").write_text(page([Sheet("op", out, gate(real, None))], out))

    assert (out / "index.html").stat().st_size < 10_000_000
    panels = unpacked(out / "index.html")
    assert panels.count("<h3>Seen</h3>") == 1000
    assert panels.count('class="timeline"') > 100
    assert panels.count('class="timeline"') + panels.count("The evidence is left out") == 1000
