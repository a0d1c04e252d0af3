"""For tests that damage a document at random."""


def places(data):
    for key, part in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(part, dict | list):
            yield from places(part)
