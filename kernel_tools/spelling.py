"""The known spellings that are near a typed one.

RapidFuzz is imported on use, since a question that is spelt rightly needs none of it.
"""

from collections.abc import Collection

from kernel_tools.words import fold


def fewest_edits_from(word: str, known: Collection[str], most: int) -> list[str]:
    """An edit adds, drops or changes a letter, or swaps two."""
    from rapidfuzz import distance, process

    near = process.extract(word, known, scorer=distance.OSA.distance, score_cutoff=most)
    return [each for each, edits, _ in near if edits == near[0][1]]


def most_like(text: str, known: Collection[str], most: int, least_percent: int = 0) -> list[str]:
    """The best first, whatever their case and accents."""
    from rapidfuzz import process

    near = process.extract(text, known, processor=fold, limit=most, score_cutoff=least_percent)
    return [each for each, _, _ in near]
