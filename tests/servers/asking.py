"""Short ways to ask, for tests that expect an answer."""


def rows(evo, question, **options):
    answer = evo.ask(question, **options)
    assert answer.status == "answered", answer
    return set(answer.df.itertuples(index=False, name=None))


def value(evo, question, **options):
    ((only,),) = rows(evo, question, **options)
    return only
