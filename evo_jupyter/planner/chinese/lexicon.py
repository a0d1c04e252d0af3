"""Everyday Chinese, as data. A word that is neither here nor in the ontology is unplaced.

Each part of speech is one letter, so that patterns can read a question's row of them.
"""

import re

ENTITY, FIELD, QUANTITY, VALUE, PERIOD, NUMBER, FILLER, UNPLACED = "ENQVP9_?"

_CLASSIFIERS = "个 名 位 条 笔 家 种 款 类 项 次 张 份 座 间 所"
_FILLERS = """的 了 是 为 有 在 吗 啊 吧 呀 请 请问 帮我 给我 我 我们 我想 想 知道 告诉我 一下
    都 一共 总共 共 共有 所有 全部 中 里 内 期间 情况 数据 来自 属于 于 其 会 来 进行 统计 计算
    查询 查 查看 看 看看 显示 算 求 怎么样 如何 怎样 是什么 是谁 目前 现在 元 块 块钱
    岁 并 且 并且 而且 位于 , . ? ! 。 : ;"""
_GRAMMAR: dict[tuple[str, str], str] = {
    (FILLER, ""): f"{_FILLERS} {_CLASSIFIERS}",
    ("e", ""): "分别 各自 各有",
    ("L", ""): "列出 列举 列表 名单 明细",
    ("A", "total"): "总 总计 合计 总和 累计 之和 汇总 总额 总的 求和",
    ("A", "average"): "平均 平均值 均值 平均数",
    ("A", "median"): "中位数",
    ("H", "highest"): "最高 最大 最多 最大值 最高值 第一",
    ("H", "lowest"): "最低 最小 最少 最小值 最低值",
    ("H", "fastest"): "最快",
    ("J", "most expensive"): "最贵",
    ("J", "cheapest"): "最便宜",
    ("C", ""): "多少 几",
    ("S", ""): "数 数量 个数 总数 数目 量 笔数 条数 总量",
    ("D", ""): "不同 不重复 去重",
    ("W", ""): "哪 哪个 哪一 什么",
    ("W", "many"): "哪些 哪几",
    ("G", ""): "按 按照 根据 每 每个 每一 各 各个 分 逐",
    ("g", ""): "分组 划分 拆分 细分 分布",
    ("U", "year"): "年 年度 年份",
    ("U", "quarter"): "季 季度",
    ("U", "month"): "月 月份 月度",
    ("U", "week"): "周 星期",
    ("U", "day"): "天 日",
    ("t", ""): "趋势 走势",
    ("T", "top"): "前 排名前 top",
    ("T", "bottom"): "后 排名后 倒数",
    ("O", "above"): "大于 超过 高于 多于 超出 >",
    ("O", "below"): "小于 低于 少于 不到 不足 <",
    ("O", "at least"): "至少 不少于 不低于 不小于 大于等于 >=",
    ("O", "at most"): "至多 不超过 不高于 不大于 不多于 小于等于 <=",
    ("O", "equal to"): "等于 =",
    ("B", "at least"): "以上 及以上",
    ("B", "at most"): "以下 及以下 以内",
    ("b", "since"): "以来 至今",
    ("b", "after"): "之后 以后",
    ("b", "before"): "之前 以前",
    ("~", ""): "到 至 ~",
    ("f", ""): "从 自 自从 之间",
    ("X", ""): "不是 不在 不为 非 除了 除 排除 不含 不包括 不包含 去掉 不算",
    ("x", ""): "以外 之外 外",
    ("&", ""): "和 与 及 以及 跟 同 、 或 或者",
    ("Z", "descending"): "从高到低 从大到小 从多到少 降序 排名 排行",
    ("Z", "ascending"): "从低到高 从小到大 从少到多 升序",
    ("z", ""): "排序 排列",
    ("%", ""): "占比 比例 百分比 占",
    ("Y", ""): "为什么 为何 为啥 原因 什么原因 怎么回事 导致",
    ("M", "rise"): "上升 上涨 增长 增加 提高 升高 涨 变多 变高 增长率 增幅 涨幅 高 多",
    ("M", "fall"): "下降 下跌 减少 降低 下滑 跌 降 变少 变低 降幅 跌幅 低 少",
    ("M", "change"): "变化 变动 变 变化率 差异",
    ("K", ""): "对比 相比 比较 比 较 相较 相比于 vs",
    ("R", "year"): "同比 去年同期 上年同期",
    ("R", ""): "环比",
    ("F", "about"): "那 那么 呢",
    ("F", "only"): "只 只看 只要 只算 仅 仅看 仅限",
    ("F", "instead"): "换成 改成 改为 换 改",
    ("F", "too"): "再 也 加上",
    ("I", ""): "其中 这些 那些 它们 他们 这里面",
}
GRAMMAR = {word: sense for sense, listing in _GRAMMAR.items() for word in listing.split()}

_NOUNS = """
销售额 销售金额 营业额 营收 收入 销售收入 销售 业绩 = revenue, sales, amount
金额 = amount
销量 销售量 销售数量 数量 件数 = quantity, units
成本 = cost
利润 = profit
利润率 = profit margin, margin
费用 支出 开支 花费 = expense, spend, cost
价格 单价 售价 = price
折扣 = discount
运费 = shipping fee, freight
工资 薪资 薪水 薪酬 = salary
预算 = budget
库存 = stock, inventory
年龄 = age
评分 = rating, score
分数 成绩 得分 = score
重量 = weight
时长 = duration
人口 = population
订单 单 = orders
客户 顾客 = customers
用户 = users
产品 商品 = products
员工 职员 雇员 = employees
学生 = students
供应商 = suppliers
发票 = invoices
付款 支付 = payments
交易 = transactions
工单 = tickets
项目 = projects
课程 = courses
记录 行 = rows
门店 店铺 商店 = store
地区 区域 大区 = region
国家 = country
城市 = city
省份 省 = province
部门 = department
团队 = team
类别 品类 分类 类目 = category
类型 = type
品牌 = brand
渠道 = channel
状态 = status
性别 = gender
优先级 = priority
名称 名字 姓名 = name
邮箱 = email
中国 = China
美国 = USA, United States, US
英国 = UK, United Kingdom
德国 = Germany
法国 = France
日本 = Japan
韩国 = South Korea, Korea
印度 = India
巴西 = Brazil
加拿大 = Canada
澳大利亚 = Australia
西班牙 = Spain
意大利 = Italy
欧洲 = Europe
亚洲 = Asia
北京 = Beijing
上海 = Shanghai
北部 北区 = North
南部 南区 = South
东部 东区 = East
西部 西区 = West
已取消 取消 = cancelled
已发货 = shipped
已完成 = completed
已退货 退货 = returned
已退款 = refunded
线上 = online
男 男性 = male
女 女性 = female
"""
NOUNS = {
    word: (word, *chinese.split(), *english.split(", "))
    for chinese, english in (line.split(" = ") for line in _NOUNS.strip().splitlines())
    for word in chinese.split()
}
"""Each word, with the names that the data may have for it, the nearest first."""

PEOPLE = ("员工", "学生", "客户", "用户", "会员", "employees", "students", "customers", "users")
"""人 and 谁 stand for the one of these that the data has."""
IDIOMS = {"卖得最好": "销量最高", "最畅销": "销量最高", "卖得最差": "销量最低"}

LEFT_OFF = (
    re.compile(r"(?<=..)(?:编号|编码|代码|号|ID|id)$"),
    re.compile(r"(?<=..)(?:名称|姓名|名字|名|信息表|明细表|数据|表|市|省|地区|店|部)$"),
)
"""People say 客户 for the column 客户名称, or else 客户编号, and 北京 for the value 北京市."""
DATE_ENDING = re.compile(r"(?<=..)(?:日期|时间)$")
ADDED_TO_PLACES = ("市", "省", "店", "区")
GOODS = re.compile("品|货|件|料")
RATES = re.compile("率|价|均|分$|成绩|龄|折扣|比|度$")
AMOUNTS = re.compile("额|量|费|数$|成本|利润|收入|营收|支出|开支|销售|业绩|预算|库存")
