"""The three things that are stored, each with its format and the types that it holds."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from evo_jupyter.dialogue.history import _Followed
from evo_jupyter.evolution import agent
from evo_jupyter.evolution.decisions import Decision
from evo_jupyter.evolution.key import entries
from evo_jupyter.evolution.runs import Run
from evo_jupyter.replay.saved import SavedQuery
from evo_jupyter.sharing import cell
from evo_jupyter.sharing.contents import Contents
from evo_jupyter.trajectory import Trajectory
from kernel_tools.ontology import journal_file
from kernel_tools.ontology.patches import AnyRecord, Diff
from kernel_tools.signals.fingerprint import Fingerprint

SAMPLES = Path(__file__).with_name("samples")
IN_JOURNAL = {
    "SELECT patch FROM versions": Diff,
    "SELECT body FROM records": AnyRecord,
    "SELECT body FROM trajectories": Trajectory,
    "SELECT body FROM saved_queries": SavedQuery,
    "SELECT body FROM fingerprints": Fingerprint,
    "SELECT body FROM ledger WHERE kind = 'decision'": Decision,
    "SELECT body FROM ledger WHERE kind = 'followed'": _Followed,
    "SELECT body FROM ledger WHERE kind LIKE 'paid for/%'": Run | agent._Drafted,
}
_WORDING = ("title", "description", "default", "discriminator")


@dataclass
class Stored:
    name: str
    suffix: str
    format: int
    types: object

    @property
    def sample(self):
        return SAMPLES / f"{self.name}-{self.format}{self.suffix}"

    @property
    def shape_file(self):
        return SAMPLES / f"{self.name}-{self.format}.shape.txt"

    def shape(self):
        """A line for each field of each type."""
        lines = []
        for name, schema in TypeAdapter(list[self.types]).json_schema()["$defs"].items():
            for field, kind in schema.get("properties", {"": schema}).items():
                said = {key: value for key, value in kind.items() if key not in _WORDING}
                needed = " needed" * (field in schema.get("required", ()))
                lines.append(f"{name}.{field}{needed} {json.dumps(said, sort_keys=True)}\n")
        return "".join(sorted(lines))


STORED = [
    Stored("journal", ".sqlite", journal_file.FORMAT, tuple[*IN_JOURNAL.values()]),
    Stored("attachment", ".evo.json", cell.FORMAT, Contents),
    Stored("key", ".yaml", entries.FORMAT, entries.Key),
]
