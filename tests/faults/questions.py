"""Mangled questions, made from those that the other tests ask.

`python -m tests.faults.questions SEED COUNT` tries many, and prints each kind of crash once.
"""

import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from evo_jupyter import Evo
from evo_jupyter.view.bundle import answer_bundle
from tests.trade import trade_frames

_CASES = ("planner/answered", "planner/declined", "chinese/same", "dialogue/rewritten")
_MORE = [
    "Why did cost rise in March 2025?",
    "Why did the average revenue per order fall last quarter for Germany?",
    "Compare revenue in 2024 with 2023 by region",
    "Plot revenue by month as a stacked bar chart",
    "Show a histogram of quantity",
    "Scatter plot of cost against revenue",
    "as a pie chart",
    "Of those, which are in Spain?",
    "Who placed the most orders in the last 3 weeks?",
    "What replaced orders?",
    "为什么2025年3月的成本上升了？",
    "那法国呢？",
    "画出每月销售额的折线图",
]
_SIGNS = """
    0 -1 1.5 1e999 nan 00 99999999999999999999999 9999 0001 10000 1/0 1,2,3 % 5% $ 1k
    2025-02-30 9999-12-31 0001-01-01 31/31/31 Q0 Q5 FY0 25:61 0th 2025-13 week 99
    ² ½ ① Ⅷ ٣ ３ 零 万 亿 十十 〇 第 前 后 0月 13月 32日 0年 半
    İ ß ﬁ ǅ ΐ é 😀 → ' " ` “ ” ( ) [ { \\ ; -- /* * / + = < > _ . , ? ：
"""
_ODD = [*_SIGNS.split(), *"\0\n\ud800\u0301\u200b\u202e\ufeff", "9" * 400, "a" * 300]


def _questions():
    folder = Path(__file__).parents[1]
    lines = "\n".join((folder / f"{name}.txt").read_text("utf-8") for name in _CASES).splitlines()
    asked = [line for line in lines if line and not line.startswith("#")]
    # The planner's own cases are about other tables.
    columns = {"price": "cost", "shipping fee": "revenue", "age": "quantity", "products": "orders"}
    parts = (part.strip() for line in asked for part in re.split(r"=>|\|", line))
    renamed = (re.sub(rf"\b({'|'.join(columns)})\b", lambda m: columns[m[0]], p) for p in parts)
    known = [part for part in renamed if part and "[" not in part] + _MORE * 8
    return known + [question for question in known if not question.isascii()] * 4


def mangled(seed, count):
    chance = random.Random(seed)
    known = [re.findall(r"[A-Za-z]+|\d+|\S", question) for question in _questions()]
    for _ in range(count):
        words = list(chance.choice(known))
        for _ in range(chance.choice([0, 1, 1, 1, 2, 2, 3])):
            numbers = [at for at, word in enumerate(words) if word.isdigit()]
            at, other = chance.randrange(len(words) + 1), chance.choice(known)
            start = chance.randrange(len(other))
            new = chance.choice(
                [[], [chance.choice(_ODD)], other[start:], other[start : start + 2]]
            )
            if numbers and chance.random() < 0.3:
                at, new = chance.choice(numbers), [chance.choice(_ODD)]
                del words[at]
            words[at : at + chance.choice([0, 0, 1, 99])] = new
        yield re.sub(r" ?([-/\u2e80-\u9fff]) ?", r"\1", " ".join(words or "?"))


def ask_and_show(evo, question):
    """Any question gets an answer or a refusal, which a kernel can send to its notebook."""
    answer = evo.ask(question)
    answer_bundle(answer)["text/plain"].encode()
    return answer


def _main(seed, count):
    evo, seen, before = (
        Evo(tempfile.mkdtemp(), today="2025-04-15", namespace=trade_frames(300)),
        set(),
        "",
    )
    for question in mangled(seed, count):
        started = time.process_time()
        try:
            ask_and_show(evo, question)
        except Exception as error:
            if "broken character" in str(error):
                continue
            last = [
                f for f in traceback.extract_tb(error.__traceback__) if ".venv" not in f.filename
            ]
            kind = f"{type(error).__name__} at {last[-1].filename}:{last[-1].lineno}"
            if kind not in seen:
                seen.add(kind)
                print(kind, ascii(str(error))[:200], f"\n  {before!r} | {question!r}", flush=True)
        if (seconds := time.process_time() - started) > 2:
            print(f"{seconds:.0f} s: {question!r}", flush=True)
        before = evo.last_answer.question if evo.last_answer else ""


if __name__ == "__main__":
    _main(*map(int, sys.argv[1:]))
