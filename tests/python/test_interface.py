"""The package offers all that tests/interface lists, unchanged."""

import importlib
import inspect
import json
import unittest

import latune
from support import ROOT


def parameters(function):
    """A parameter that may be given by position is numbered, since its place is promised too."""
    return {
        each.name: [
            each.kind.name if each.kind > each.POSITIONAL_OR_KEYWORD else place,
            *([] if each.default is each.empty else [repr(each.default)]),
        ]
        for place, each in enumerate(inspect.signature(function).parameters.values())
    }


def offered():
    """Each public name, with its parameters if it is a function."""
    named = {name: getattr(latune, name) for name in latune.__all__}
    for name in "ncu", "nvml", "pmt", "register":
        named[f"observers.{name}"] = importlib.import_module(f"latune.observers.{name}")
    named |= {f"observers.{n}": getattr(latune.observers, n) for n in latune.observers.__all__}
    for prefix, owner in list(named.items()):
        if inspect.ismodule(owner) or inspect.isclass(owner):
            fields = getattr(owner, "_fields", ())
            for name in [*vars(owner), *vars(owner).get("__annotations__", ()), *fields]:
                member = getattr(owner, name, None)
                is_own = getattr(member, "__module__", None) == getattr(owner, "__name__", None)
                is_public = not name.startswith("_") or (
                    prefix in ("Kernel", "TensorMap") and name in ("__init__", "__call__")
                )
                if is_public and (is_own or inspect.isclass(owner)):
                    named[f"{prefix}.{name}"] = member
    return {
        name: parameters(each) if inspect.isfunction(each) or inspect.ismethod(each) else {}
        for name, each in named.items()
    }


class Interface(unittest.TestCase):
    def test_names_and_signatures_are_as_listed(self):
        now = offered()
        for line in (ROOT / "tests/interface/python.jsonl").read_text().splitlines():
            name, promised = json.loads(line)
            self.assertEqual({each: now[name].get(each) for each in promised}, promised, name)


if __name__ == "__main__":
    unittest.main()
