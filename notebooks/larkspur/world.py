"""Generates Larkspur Pay, an invented payments company, so that it satisfies `key.yaml`.

python notebooks/larkspur/world.py FOLDER
"""

import sys
from datetime import date, datetime, timedelta
from itertools import product
from pathlib import Path
from random import Random

import pandas as pd

Rows = list[dict[str, object]]

START, TODAY = date(2023, 1, 2), date(2025, 6, 30)
LEAVER, LEFT_ON, NEWCOMER = "Marek Dvorak", date(2025, 2, 28), "Sofia Almeida"
CHIEF = "Helen Achterberg"

# team: its lead, then the other members that the key names
TEAMS = {
    "Leadership": [CHIEF],
    "Ledger": ["Priya Raman", LEAVER, NEWCOMER],
    "Risk": ["Imani Okoro", "Tomas Berg"],
    "Payments": ["Diego Salas"],
    "Storefront": ["Yuki Mori"],
    "Platform": ["Noor Haddad"],
    "Security": ["Owen Pryce"],
    "Insights": ["Greta Lindt"],
}
# service: its team, its owner, and what it depends on
SERVICES = {
    "checkout-web": ("Storefront", "Yuki Mori", ["api-gateway"]),
    "api-gateway": ("Platform", "Noor Haddad", ["payments-api"]),
    "payments-api": ("Payments", "Diego Salas", ["fraud-scoring", "ledger-core", "token-vault"]),
    "refund-service": ("Payments", "Diego Salas", ["ledger-core", "notification-hub"]),
    "payout-service": ("Payments", "Diego Salas", ["settlement-batch"]),
    "settlement-batch": ("Ledger", "Priya Raman", ["ledger-core"]),
    "ledger-core": ("Ledger", "Priya Raman", []),
    "fraud-scoring": ("Risk", "Tomas Berg", ["config-service"]),
    "token-vault": ("Security", "Owen Pryce", ["config-service"]),
    "notification-hub": ("Platform", "Noor Haddad", ["config-service"]),
    "reporting-etl": ("Insights", "Greta Lindt", ["ledger-core"]),
    "config-service": ("Platform", None, []),
}
# id, title, service, day, and the decision that replaces it
DECISIONS = [
    ("DEC-01", "Settle weekly", "settlement-batch", "2023-02-06", "DEC-04"),
    ("DEC-02", "Keep amounts in minor units", "ledger-core", "2023-03-13", None),
    ("DEC-03", "Score every card payment", "fraud-scoring", "2023-09-04", None),
    ("DEC-04", "Settle daily", "settlement-batch", "2024-01-15", "DEC-06"),
    (
        "DEC-05",
        "Retry failed payments once with an idempotency key",
        "payments-api",
        "2024-11-18",
        None,
    ),
    ("DEC-06", "Settle every hour", "settlement-batch", "2025-03-10", None),
]
# title, summary, service, day, and the decision that overrules it
THREADS = [
    (
        "Retry five times",
        "Agreed to retry a failed payment five times.",
        "payments-api",
        "2023-06-20",
        "DEC-05",
    ),
    ("Rounding in reports", "Round once, after adding up.", "reporting-etl", "2024-04-09", None),
    (
        "Slow refund emails",
        "The hub batches emails every ten minutes.",
        "notification-hub",
        "2025-05-27",
        None,
    ),
]
# file: title, service, day, the decision that overrules it, and the text
DOCUMENTS = {
    "retry-runbook": (
        "Retry runbook",
        "payments-api",
        "2023-07-03",
        "DEC-05",
        "When a payment fails, retry it five times, a minute apart.",
    ),
    "key-rotation": (
        "Key rotation",
        "token-vault",
        "2025-01-20",
        None,
        "Rotate the vault keys every 90 days. Keep the old key readable for a week.",
    ),
    "closing-the-books": (
        "Closing the books",
        "ledger-core",
        "2024-08-12",
        None,
        "Close the books on the second working day of each month.",
    ),
}
FIRST_NAMES = ["Ali", "Bea", "Chen", "Dara", "Emil", "Fay", "Gus", "Hana", "Ivo", "Jun", "Kofi"]
LAST_NAMES = ["Abara", "Bakker", "Costa", "Dahl", "Eze", "Fiore", "Gill", "Horvat", "Ito", "Joshi"]
HEADCOUNT = 120


class World:
    def __init__(self, seed: int = 7) -> None:
        self._random = Random(seed)
        self._team_of = {name: team for team, names in TEAMS.items() for name in names}
        others = [" ".join(name) for name in product(FIRST_NAMES, LAST_NAMES)]
        self._random.shuffle(others)
        for name in others[: HEADCOUNT - len(self._team_of)]:
            self._team_of[name] = self._random.choice(list(TEAMS)[1:])
        self._person, self._team, self._service = (
            {name: number for number, name in enumerate(names, 1)}
            for names in (self._team_of, TEAMS, SERVICES)
        )

    def write(self, folder: Path) -> None:
        (folder / "documents").mkdir(parents=True, exist_ok=True)
        tables = (self.people, self.teams, self.services, self.dependencies, self.commits)
        for table in (*tables, self.incidents, self.decisions, self.threads):
            frame = pd.DataFrame(table(), dtype=object)
            frame.to_csv(folder / f"{table.__name__}.csv", index=False)
        for file, (title, service, day, overruled_by, text) in DOCUMENTS.items():
            facts = {"service": service, "author": SERVICES[service][1], "date": day}
            facts |= {"superseded_by": overruled_by} if overruled_by else {}
            front = "".join(f"{name}: {value}\n" for name, value in facts.items())
            (folder / f"documents/{file}.md").write_text(f"---\n{front}---\n# {title}\n\n{text}\n")

    def people(self) -> Rows:
        def manager(name: str) -> int | None:
            lead = TEAMS[self._team_of[name]][0]
            return None if name == CHIEF else self._person[CHIEF if name == lead else lead]

        return [
            {
                "person_id": number,
                "name": name,
                "team_id": self._team[self._team_of[name]],
                "manager_id": manager(name),
                "joined_on": START - timedelta(self._random.randrange(1500)),
                "left_on": LEFT_ON if name == LEAVER else None,
            }
            for name, number in self._person.items()
        ]

    def teams(self) -> Rows:
        return [
            {"team_id": self._team[team], "name": team, "lead_id": self._person[lead]}
            for team, (lead, *_) in TEAMS.items()
        ]

    def services(self) -> Rows:
        return [
            {
                "service_id": self._service[name],
                "name": name,
                "team_id": self._team[team],
                "owner_id": self._person.get(owner or ""),
            }
            for name, (team, owner, _) in SERVICES.items()
        ]

    def dependencies(self) -> Rows:
        return [
            {"service_id": self._service[name], "depends_on_id": self._service[needed]}
            for name, (*_, needs) in SERVICES.items()
            for needed in needs
        ]

    def commits(self) -> Rows:
        made = [(LEAVER, "ledger-core", self._moment(START, LEFT_ON)) for _ in range(400)]
        made += [(NEWCOMER, "ledger-core", self._moment(LEFT_ON, TODAY)) for _ in range(60)]
        for service in SERVICES:
            made += [
                (self._member(service), service, self._moment(START, TODAY)) for _ in range(250)
            ]
        made.append((NEWCOMER, "ledger-core", datetime(2025, 6, 30, 9, 15)))
        return [
            {
                "commit_id": number,
                "author_id": self._person[author],
                "service_id": self._service[service],
                "committed_at": moment,
            }
            for number, (author, service, moment) in enumerate(sorted(made, key=lambda c: c[2]), 1)
        ]

    def incidents(self) -> Rows:
        usual = [name for name in SERVICES if name not in ("payments-api", "token-vault")]
        opened = [(service, self._moment(START, TODAY)) for service in usual for _ in range(8)]
        opened.append(("token-vault", self._moment(START, date(2024, 1, 1))))
        for month, count in ((1, 2), (2, 1), (3, 2), (5, 3), (6, 1)):
            first, last = date(2025, month, 1), date(2025, month, 28)
            opened += [("payments-api", self._moment(first, last)) for _ in range(count)]
        return [
            {
                "incident_id": number,
                "service_id": self._service[service],
                "responder_id": self._person[self._member(service)],
                "severity": self._random.choice(["minor", "minor", "major", "critical"]),
                "opened_at": moment,
            }
            for number, (service, moment) in enumerate(sorted(opened, key=lambda i: i[1]), 1)
        ]

    def decisions(self) -> Rows:
        return [
            {
                "decision_id": key,
                "title": title,
                **self._about(service),
                "decided_on": day,
                "superseded_by": by,
            }
            for key, title, service, day, by in DECISIONS
        ]

    def threads(self) -> Rows:
        return [
            {
                "thread_id": number,
                "title": title,
                "summary": summary,
                **self._about(service),
                "posted_on": day,
                "superseded_by": by,
            }
            for number, (title, summary, service, day, by) in enumerate(THREADS, 1)
        ]

    def _about(self, service: str) -> dict[str, object]:
        return {
            "service_id": self._service[service],
            "author_id": self._person[self._member(service)],
        }

    def _member(self, service: str) -> str:
        team = SERVICES[service][0]
        return self._random.choice(
            [n for n, t in self._team_of.items() if t == team and n != LEAVER]
        )

    def _moment(self, first: date, before: date) -> datetime:
        minutes = self._random.randrange((before - first).days * 24 * 60)
        return datetime.combine(first, datetime.min.time()) + timedelta(minutes=minutes)


if __name__ == "__main__":
    World().write(Path(sys.argv[1]))
