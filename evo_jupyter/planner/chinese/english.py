"""Writes a question's clauses in the order that English has them."""

from evo_jupyter.planner.chinese.clauses import Clauses
from evo_jupyter.planner.inquiries.outline import tidy
from evo_jupyter.planner.plan import NoPlanError

_PAST = {"rise": "grew", "fall": "fell"}
_UNITS = ("day", "week", "month", "quarter", "year")


def english_of(said: Clauses) -> str:
    is_about_change = said.why or said.move or said.step or said.compares
    text = tidy(_of_change(said) if is_about_change else _of_figures(said))
    if not text.strip("?") and not said.those:
        raise NoPlanError("The question does not say what is to be shown.")
    if said.those:
        return text if "those" in text else f"Of those, {text}"
    if "instead" in said.cues:
        return f"{text} instead"
    is_whole = said.why or said.asks_which or bool(said.measures and said.asks_how_many)
    if "only" in said.cues and not is_whole:
        return f"only {text}"
    if "too" in said.cues and not is_whole:
        return f"and {text} too"
    # 呢 also ends whole questions, and those keep no filter of the one before.
    is_whole = is_whole or bool(said.measures and (said.key or said.groups))
    return f"what about {text}" if "about" in said.cues and not is_whole else text


def _where(said: Clauses) -> str:
    return " ".join([*said.conditions, " and ".join(said.periods)]).strip()


def _by(said: Clauses) -> str:
    return f"by {' and '.join(said.groups)}" if said.groups else "over time" * said.trend


def _of_change(said: Clauses) -> str:
    counted = (f"number of {noun.english}" for noun in said.nouns)
    measure = " and ".join([*said.measures, *counted])
    if said.share or said.order or said.quality or said.aggregate:
        raise NoPlanError("a change is taken of one total, count or average at a time.")
    periods = [period.removeprefix("in ") for period in said.periods]
    when = " ".join(said.periods)
    if len(periods) == 2:
        when = f"in {periods[0]} {'compared to' if said.why and said.move else 'vs'} {periods[1]}"
    elif said.compares and periods and not said.step:
        when = f"compared to {periods[0]}"
    if said.step:
        unit = said.step.english or next((g for g in said.groups if g in _UNITS), "")
        is_of_one_period = not unit and when.startswith("in ") and "year" not in when
        unit = unit or "month"
        when += " vs the previous period" if is_of_one_period else f" {unit} over {unit}"
    rest = f"{when} {' '.join(said.conditions)} {_by(said)}"
    if said.why:
        return f"Why did {measure or 'it'} {said.move or 'change'} {rest}?"
    if said.extreme:
        if not said.key or said.move not in _PAST or said.extreme == "lowest":
            raise NoPlanError("I cannot tell what is to be ranked in this change.")
        most = "fastest" if said.extreme == "fastest" else "most"
        moved = f"{_PAST[said.move]} the {most} {measure and 'in'} {measure}"
        return f"Which {said.count} {said.key} {moved} {rest}?"
    return f"How did {measure} change {rest}?" if measure else f"{'change' * (not when)} {rest}"


def _of_figures(said: Clauses) -> str:
    nouns = [noun.english for noun in said.nouns]
    if said.extreme == "fastest":
        raise NoPlanError("I cannot tell what is the fastest.")
    if said.extreme or said.quality:
        return _ranked(said, nouns)
    measures, where = " and ".join(said.measures), _where(said)
    if said.share:
        if len(said.conditions) > 1:
            raise NoPlanError("I cannot tell what is a share of what.")
        if said.groups or not said.conditions:
            return f"share of {measures or ' '.join(nouns)} {_by(said)} {where}"
        whole = measures.removeprefix("total ").removeprefix("number of ") or " ".join(nouns)
        conditions = " ".join(said.conditions).removeprefix("for ")
        when = " ".join(said.periods)
        return f"What percentage of {whole or 'those' * said.those} {when} is {conditions}?"
    if measures:
        of = f"of {' and '.join(nouns)}" if nouns else ""
        return f"{said.aggregate} {measures} {of} {_by(said)} {where} {said.order}"
    if said.those and not nouns:
        if said.aggregate:
            return f"{said.aggregate} of those {where}"
        return (
            f"{'How many' if said.asks_how_many else 'Which'} of those {_are(where)} {_by(said)}?"
        )
    if nouns and (said.asks_how_many or said.groups or said.trend):
        opening = "list" if said.lists or said.asks_which else "number of"
        return f"{opening} {' and '.join(nouns)} {_by(said)} {where} {said.order}"
    if nouns and not said.cues - {"only"}:
        return f"{'list' * (not said.cues)} {' and '.join(nouns)} {where} {said.order}"
    return f"{said.aggregate} {' and '.join(nouns)} {_by(said)} {where} {said.order}"


def _are(where: str) -> str:
    if where.startswith("with "):
        return f"have {where.removeprefix('with ')}"
    return f"are {where}" if where else ""


def _ranked(said: Clauses, nouns: list[str]) -> str:
    where, key = _where(said), said.key or "of those" * said.those
    each = f"for each {' and '.join(said.groups)}" if said.groups else ""
    if said.quality:
        return (
            f"{said.count} {said.quality} {key} {' '.join([*nouns, *said.measures])} {where} {each}"
        )
    measure = " and ".join([*said.measures, *(f"number of {noun}" for noun in nouns)])
    if said.count and not said.those:
        end = "top" if said.extreme == "highest" else "bottom"
        if not key and len(said.groups) == 1:
            key, each = said.groups[0], ""
        return f"{end} {said.count} {key} {measure and 'by'} {measure} {where} {each}"
    if not key:
        return f"{said.extreme} {measure} {_by(said)} {where}"
    return f"Which {said.count} {key} has the {said.extreme} {measure} {where} {each}?"
