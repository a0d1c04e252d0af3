"""Compares what Python sends with what the extension declares."""

import re
from pathlib import Path

from pydantic import BaseModel


def extension_source(name):
    return (Path(__file__).parents[2] / "labextension/src" / name).read_text()


def interfaces_in(source):
    return {
        name: set(re.findall(r"^  (\w+):", body, re.MULTILINE))
        for name, body in re.findall(r"interface I(\w+) \{(.*?)^\}", source, re.DOTALL | re.M)
    }


def models_in(module):
    own = (each for each in BaseModel.__subclasses__() if each.__module__ == module.__name__)
    return {each.__name__: set(each.model_fields) for each in own}
