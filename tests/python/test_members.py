"""Which changes of members make latune.autotune check its winner again."""

import gc
import time
import types
import unittest
import weakref

import latune
from latune._watch import Watch
from synthetic import PythonCase, linger, np

try:
    import torch
except ImportError:
    torch = None

KINDS = """
import collections, dataclasses, enum, functools, operator
from types import SimpleNamespace as Box

KEY = "m"
Mode = enum.Enum("Mode", "one two")

@dataclasses.dataclass(slots=True)
class Slots:
    m: int = 1

class Plain:
    m = 1

class Hidden:
    def __init__(self):
        self._m = 1
    @property
    def m(self):
        return self.get()
    def get(self):
        return self._m

class Proxy:
    def __init__(self):
        self.table = {"m": 1}
    def __getattr__(self, name):
        if name.startswith("_") or name == "table":
            raise AttributeError(name)
        return self.table[name]

def one():
    return 1

def pick(box):
    return box.m

def constant(m):
    return lambda: m

def marked():
    def function():
        pass
    function.m = 1
    return function
"""
# `IT` stands for the place that holds the value. The fast candidate is right only while READ is 1.
PROGRAM = """
class Layer:
    @latune.autotune({"U": [1, 8]}, name=NAME, varying=VARYING)
    def apply(self, x, U):
        RUNS.append(U)
        linger(U)
        m = READ
        return x * 1 if U == 8 else x * m

layer = self = Layer()
layer.inner = Box()
IT = START
"""
PLACES = "held", "self.held", "self.inner.held"
RUNS = []
# The value at first, what the function reads, and a change that makes that 2.
NOTICED = [
    ("Box(m=1)", "IT.m", "IT.m = 2"),
    ("Box(m=1)", "IT.m", "IT = Box(m=2)"),
    ("Box(m=1.0)", "IT.m", "IT.m = 2.0"),
    ("Box(m=1)", "pick(IT)", "IT.m = 2"),
    ("Box(m=1)", "getattr(IT, KEY)", "IT.m = 2"),
    ("Box()", "getattr(IT, 'm', 1)", "IT.m = 2"),
    ("Box(m=1)", "getattr(IT, 'm', 2)", "del IT.m"),
    ("Box(m=Mode.one)", "IT.m.value", "IT.m = Mode.two"),
    ("Plain()", "IT.m", "IT.m = 2"),
    ("Plain()", "IT.m", "Plain.m = 2"),
    ("Slots()", "IT.m", "IT.m = 2"),
    ("Hidden()", "IT.m", "IT._m = 2"),
    ("Hidden()", "IT.get()", "IT._m = 2"),
    ("Proxy()", "IT.m", "IT.table['m'] = 2"),
    ("{'m': 1}", "IT['m']", "IT['m'] = 2"),
    ("{'m': 1}", "IT[KEY]", "IT['m'] = 2"),
    ("{'a1': 1}", "IT[f'a{x.ndim}']", "IT['a1'] = 2"),
    ("{'a': 1}", "sum(IT.values())", "IT['b'] = 1"),
    ("{0: 1}", "IT[0]", "IT[0] = 2"),
    ("{}", "IT.get('m', 1)", "IT['m'] = 2"),
    ("{}", "IT.get(0, 1)", "IT[0] = 2"),
    ("{}", "IT.get('m', 1)", "IT = {'m': 2}"),
    ("[1]", "IT[0]", "IT[0] = 2"),
    ("[Box(m=1)]", "IT[0].m", "IT[0].m = 2"),
    ("(Slots(),)", "IT[0].m", "IT[0].m = 2"),
    ("[Box()] * 2", "2 - (IT[0] is IT[1])", "IT[1] = Box()"),
    ("set()", "1 + ('a' in IT)", "IT.add('a')"),
    ("one", "IT()", "IT = lambda: 2"),
    ("one", "IT()", "one.__code__ = (lambda: 2).__code__"),
    ("constant(1)", "IT()", "IT = constant(2)"),
    ("marked()", "IT.m", "IT.m = 2"),
    ("operator.mul", "IT(1, 1)", "IT = operator.add"),
    ("functools.partial(pick, Box(m=1))", "IT()", "IT.args[0].m = 2"),
    ("Hidden().get", "IT()", "IT.__self__._m = 2"),
]
NOTICED_IN_TORCH = [
    ("torch.nn.Dropout(1.0)", "int(1 / IT.p)", "IT.p = 0.5"),
    ("torch.nn.Sequential(torch.nn.Identity())", "2 - IT[0].training", "IT.eval()"),
    (
        "torch.nn.Sequential(torch.nn.Hardtanh())",
        "IT(torch.tensor(3.0)).item()",
        "IT[0].max_val = 2.0",
    ),
]
# Here the function reads 1 before and after.
UNCHECKED = [
    ("Box(m=1, step=0)", "IT.m", "IT.step += 1"),
    ("Box(m=1)", "IT.m", "IT.other = 1"),
    ("Box(m=1)", "IT.m", "IT = Box(m=1)"),
    ("{'m': 1, 'step': 0}", "IT['m']", "IT['step'] += 1"),
    ("{'m': 1}", "IT.get('m')", "IT[str(len(IT))] = 1"),
    ("Box(log=[])", "IT.log.append(1) or 1", "IT.log.append(2)"),
    ("Box(count=0)", "setattr(IT, 'count', IT.count + 1) or 1", "pass"),
    ("Box(m=1.0, total=0.0)", "setattr(IT, 'total', IT.total + 1) or IT.m", "pass"),
    ("{}", "IT.setdefault(len(IT), 1)", "pass"),
    ("Box(data=np.ones(2))", "IT.data[0]", "IT.data = np.ones(2)"),
]


class Members(PythonCase):
    def start(self, place, start, read, varying=()):
        """Gives a function that makes a change, calls, and tells the factor and the runs it took."""
        x = np.ones(4)
        space = {"__name__": "program", "latune": latune, "np": np, "torch": torch}
        space |= {
            "NAME": f"case{time.time_ns()}",
            "VARYING": varying,
            "RUNS": RUNS,
            "linger": linger,
        }
        text = KINDS + PROGRAM.replace("READ", read).replace("START", start)
        exec(text.replace("IT", place), space)
        self.space = space

        def call(change="pass"):
            exec(change.replace("IT", place), space)
            RUNS.clear()
            return space["layer"].apply(x)[0], len(RUNS)

        call()
        return call

    def require_noticed(self, rows):
        for start, read, change in rows:
            for place in PLACES:
                with self.subTest(place=place, start=start, read=read, change=change):
                    call = self.start(place, start, read)
                    self.assertEqual(call(), (1, 1))
                    self.assertEqual(self.space["Layer"].apply.info().params, {"U": 8})
                    self.assertEqual(call(change)[0], 2)

    def test_a_change_of_what_the_code_reads_is_noticed(self):
        self.require_noticed(NOTICED)

    @unittest.skipUnless(torch, "needs PyTorch")
    def test_so_is_one_in_a_librarys_object(self):
        self.require_noticed(NOTICED_IN_TORCH)

    def test_other_changes_cost_no_check(self):
        for start, read, change in UNCHECKED:
            for place in PLACES:
                with self.subTest(place=place, start=start, read=read, change=change):
                    call = self.start(place, start, read)
                    self.assertEqual([call(change) for _ in range(3)], [(1, 1)] * 3)

    def test_a_member_may_be_varying(self):
        call = self.start("self.held", "Box(step=0)", "1 + 0 * IT.step", ["step"])
        self.assertEqual(call("IT.step += 1"), (1, 1))

    def test_what_only_the_caller_of_a_method_reads_costs_no_check(self):
        call = self.start("self.held", "Box(m=1, step=0)", "IT.m")
        self.assertEqual(call("Layer.forward = lambda self: self.held.step"), (1, 1))
        self.assertEqual(call("IT.step += 1"), (1, 1))

    def test_an_argument_is_not_kept_alive(self):
        call = self.start("self.held", "Box(m=1, owner=self)", "IT.owner.held.m")
        call()
        layer = weakref.ref(self.space.pop("layer"))
        del self.space["self"]
        gc.collect()
        self.assertIsNone(layer())

    def test_no_code_of_the_program_is_run_to_find_members(self):
        class Wary:
            def __getattribute__(self, name):
                raise AssertionError(name)

            def __call__(self):
                pass

            __repr__ = __eq__ = __len__ = m = property(__getattribute__)

        class Table(dict):
            get = keys = items = __iter__ = __contains__ = __getitem__ = Wary.__getattribute__

        wary, table = Wary(), Table(m=[Wary()])
        watch = Watch()
        watch.refresh([lambda: (wary.m, table["m"], table.values())])
        watch.look_into([wary, table], ())

    def test_a_huge_graph_is_looked_at_only_in_part(self):
        chain = None
        for _ in range(20_000):
            chain = types.SimpleNamespace(next=chain, m=[[1] * 60] * 60)
        began, watch = time.process_time(), Watch()
        watch.refresh([lambda: chain.next.m])
        watch.look_into([chain], ())
        self.assertLess(time.process_time() - began, 1)


if __name__ == "__main__":
    unittest.main()
