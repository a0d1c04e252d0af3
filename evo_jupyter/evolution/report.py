"""What checking a key found."""

from typing import Literal

from pydantic import BaseModel, computed_field

from evo_jupyter.evolution.grading.verdict import Outcome, Verdict


class Checked(BaseModel):
    question: str
    expected: str
    verdicts: list[Verdict] = []
    """One for each run."""
    model_calls: int = 0
    tokens: int = 0

    @property
    def passed(self) -> bool:
        return all(verdict.outcome.passes for verdict in self.verdicts)


class Report(BaseModel):
    """The five counts are of runs, and add up to the questions checked times `runs`."""

    model: str
    runs: int
    questions: list[Checked] = []
    skipped: list[str] = []
    """Questions that were taught on other data than this."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Literal["passed", "failed", "error", "incomplete"]:
        if self.wrong or self.wrongly_declined:
            return "failed"
        if self.errors:
            return "error"
        return "incomplete" if self.skipped or not self.questions else "passed"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """Some question was checked, and every run of every question checked was as expected."""
        return bool(self.questions) and all(question.passed for question in self.questions)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def right(self) -> int:
        return self.count(Outcome.RIGHT)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def wrong(self) -> int:
        return self.count(Outcome.WRONG)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rightly_declined(self) -> int:
        return self.count(Outcome.RIGHTLY_DECLINED)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def wrongly_declined(self) -> int:
        return self.count(Outcome.WRONGLY_DECLINED)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def errors(self) -> int:
        return self.count(Outcome.ERROR)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unstable(self) -> list[str]:
        """Questions whose runs came out differently. An error says nothing either way."""
        return [
            each.question
            for each in self.questions
            if len({verdict.outcome for verdict in each.verdicts} - {Outcome.ERROR}) > 1
        ]

    def count(self, outcome: Outcome) -> int:
        return sum(v.outcome == outcome for question in self.questions for v in question.verdicts)

    def __repr__(self) -> str:
        return self._repr_mimebundle_()["text/plain"]

    __str__ = __repr__

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from evo_jupyter.evolution.report_view import report_bundle

        return report_bundle(self)
