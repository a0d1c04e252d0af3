import pytest

from benchmarks.gate import PATCHES, Run, simulate
from evo_jupyter.evolution.gate.sampled import compare_sampled
from evo_jupyter.evolution.grading.verdict import Outcome

RIGHT, WRONG = Run(Outcome.RIGHT), Run(Outcome.WRONG)
DECLINED, SLOW = Run(Outcome.WRONGLY_DECLINED), Run(Outcome.RIGHT, turns=3)


def test_noise_is_seldom_accepted():
    rates = simulate(PATCHES["does nothing"], 600)
    assert rates.accepted <= 0.05 < rates.by_higher_mean
    assert rates.share_of_rerunning <= 0.5


def test_a_real_gain_is_accepted():
    assert simulate(PATCHES["fixes six, from 0 to 0.7"], 300).accepted >= 0.9


@pytest.mark.parametrize(
    ("judges", "status", "reason"),
    [
        ([(WRONG, RIGHT)], "accepted", "fixes 1"),
        ([(SLOW, RIGHT)], "accepted", "saves turns"),
        ([(WRONG, RIGHT), (RIGHT, SLOW), (RIGHT, SLOW)], "accepted", "fixes 1"),
        ([(SLOW, RIGHT), (RIGHT, SLOW)], "waiting", "no other can judge"),
        ([(WRONG, RIGHT)] * 6 + [(RIGHT, DECLINED)], "rejected", "breaks"),
        ([(SLOW, RIGHT), (DECLINED, WRONG)], "rejected", "wrong answer"),
        ([(Run(Outcome.RIGHTLY_DECLINED), WRONG), (WRONG, RIGHT)], "rejected", "breaks"),
        ([(RIGHT, RIGHT)], "waiting", "no other can judge"),
    ],
)
def test_rulings_on_a_model_that_repeats_itself(judges, status, reason):
    pairs = {"source": (WRONG, RIGHT), **{str(at): pair for at, pair in enumerate(judges)}}
    found = compare_sampled(list(pairs), ["source"], lambda question, _: pairs[question], margin=1)
    assert found.ruling(1)[0] == status
    assert reason in found.ruling(1)[1]
