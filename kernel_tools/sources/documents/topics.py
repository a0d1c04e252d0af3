"""The words of a question that a passage has to hold."""

import re

from kernel_tools.words import word_set, words

_GRAMMAR = word_set(
    "a about an and any are as at be been by can could did do does for from had has have how i in"
    " into is it its may me must my of on one or our s shall should that the their there these"
    " they this to us was we were what when where which who why will with would you your"
)
_ASKING = re.compile(
    r"\b(how (often|long|soon|many|much)|polic(y|ies)|go about|handle)\b"
    r"|文档|文件|政策|规定|手册|关于|有关|我们"
    r"|什么|怎么说|怎么|怎样|如何|多久|应该|提到|哪.|[的了吗呢是说里]",
    re.IGNORECASE,
)
_TERM = re.compile(r"[^\W_]+(?:[-_./][^\W_]+)*")
_SCRIPT_CHANGE = re.compile(
    r"(?<=[A-Za-z0-9])(?=[^\x00-\u2fff])|(?<=[^\x00-\u2fff])(?=[A-Za-z0-9])"
)


def meaningful(text: str) -> list[str]:
    terms = _TERM.findall(_SCRIPT_CHANGE.sub(" ", _ASKING.sub(" ", text)))
    return [term for term in terms if not _GRAMMAR.issuperset(words(term))]
