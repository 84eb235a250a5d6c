"""The failures that did not become findings. A rare race is among them, and its timeline may be all there is of it."""

from collections.abc import Mapping
from pathlib import Path

from conformance import ownfiles
from conformance.explore.casefile import script
from conformance.explore.findings import case_text, remark
from conformance.explore.investigation import PATIENCE_SECONDS
from conformance.explore.profile import Profile
from conformance.explore.search import Tally

FOLDER = "leads"


def write(out: Path, tally: Tally, profiles: Mapping[str, Profile]) -> None:
    """A case file for each, beside a folder of the same name with the evidence of its failure."""
    notes = dict.fromkeys(tally.unconfirmed, "not seen again") | dict.fromkeys(tally.unexamined, "not examined")
    for number, (lead, note) in enumerate(notes.items(), 1):
        path = out / FOLDER / f"{number:03}-{lead.dialect}-{lead.rule}.yaml"
        text = case_text(script(lead, profiles[lead.dialect], patience=PATIENCE_SECONDS).data)
        if trial := tally.failed_in.get(lead):
            text = f"{remark(f'Failed, and was {note}', lead, trial)}\n{text}"
            ownfiles.copy(out / str(trial.evidence), path.with_suffix(""))
        path.parent.mkdir(exist_ok=True)
        ownfiles.claim(path).write_text(text, "utf-8")
