from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from evo_jupyter import Evo
from evo_jupyter.planner.chinese.numbers import number_of
from tests.trade import trade_frames

LINES = (Path(__file__).parent / "same.txt").read_text("utf-8").splitlines()
COLUMNS = {"order_date": "日期", "channel": "渠道", "region": "地区", "status": "状态"}
COLUMNS |= {"quantity": "数量", "revenue": "销售额", "cost": "成本"}
VALUES = {
    "North": "北区",
    "South": "南区",
    "East": "东区",
    "cancelled": "已取消",
    "shipped": "已发货",
}
ORDERS = trade_frames()["orders"][list(COLUMNS)]


@pytest.fixture(scope="module")
def evos(tmp_path_factory):
    frames = {"orders": ORDERS}, {"订单": ORDERS.replace(VALUES).rename(columns=COLUMNS)}
    english, chinese = (
        Evo(tmp_path_factory.mktemp("evo"), "builtin", today="2025-04-15", namespace=each)
        for each in frames
    )
    with closing(english), closing(chinese):
        yield english, chinese


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_it_reads_chinese_on_either_kind_of_table(evos, line):
    conversation, english = line.split(" => ")
    expected = evos[0].ask(english).df.replace(VALUES)
    for evo in evos:
        *_, answer = map(evo.ask, conversation.split(" | "))
        assert answer.status == "answered", answer.text
        found = answer.df.replace(VALUES).set_axis(expected.columns, axis=1)
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.parametrize(
    ("question", "unplaced"),
    [
        ("火星的销售额是多少", ["火星"]),
        ("上个月的利润", ["利润"]),
        ("没有发货的订单数", ["没", "发货"]),
        ("预测下个月的销售额", ["预测下"]),
    ],
)
def test_a_word_left_over_declines_in_the_users_characters(evos, question, unplaced):
    for evo in evos:
        answer = evo.ask(question)
        assert (answer.status, answer.unplaced) == ("unknown", unplaced)


@pytest.mark.parametrize(
    "question",
    [
        "平均每月销售额",
        "销售额最高和最低的地区",
        "销售额 3",
        "查询一下",
        "地区为3的订单数",
        "前3个月的销售额",
        "销售额高的订单",
    ],
)
def test_a_word_with_no_part_declines(evos, question):
    assert evos[1].ask(question).status == "unknown"


STAFF = {
    "姓名": ["张伟", "王芳", "李娜", "刘洋"],
    "部门": ["研发部", "研发部", "市场部", "研发部"],
    "级别": ["高", "中", "高", "低"],
    "性别": ["男", "女", "女", "女"],
    "年龄": [28, 35, 41, 26],
    "工资": [20, 25, 15, 12],
    "入职日期": pd.to_datetime(["2020-01-05", "2021-03-01", "2024-03-09", "2024-07-01"]),
}


def test_everyday_questions_about_people(make_evo):
    evo = make_evo(员工=pd.DataFrame(STAFF))
    for question, rows in {
        "员工人数是多少": [[4]],
        "每个部门有多少人": [["研发部", 3], ["市场部", 1]],
        "各部门的级别数": [["研发部", 3], ["市场部", 1]],
        "哪个部门的平均工资最高": [["研发部", 19]],
        "30岁以上的员工有多少": [[2]],
        "2024年入职的员工有多少": [[2]],
        "高级别的员工有多少": [[2]],
        "级别为中的员工有多少": [[1]],
        "男女员工各有多少": [["女", 3], ["男", 1]],
        "研发部的最高工资和最低工资": [[25, 12]],
        "工资低于平均工资的员工有多少": [[2]],
    }.items():
        assert evo.ask(question).df.to_numpy().tolist() == rows, question
    assert evo.ask("谁的工资最高").df.姓名.tolist() == ["王芳"]


def test_aliases_and_shortened_names(make_evo):
    sales = pd.DataFrame({"门店名称": ["北京市", "上海市", "北京市"], "amt": [1, 2, 4]})
    evo = make_evo(sales=sales)
    evo.define("takings", "SUM(amt)", aliases=["流水"])
    assert evo.ask("北京的流水是多少？").df.iloc[0, 0] == 5
    assert evo.ask("哪个门店的流水最低？").df.iloc[0, 0] == "上海市"


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("十二", 12),
        ("一百零五", 105),
        ("一万五", 15_000),
        ("两千三百万", 23 * 10**6),
        ("3.5万", 35_000),
    ],
)
def test_numbers(text, number):
    assert number_of(text) == number
