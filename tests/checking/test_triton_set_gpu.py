"""With no option set, no wrong candidate in Triton wins, and nearly every right one does."""

import sys

from contest import Contest, require
from support import SKIPPED, run_or_skip, skip_without_gpu

skip_without_gpu()
require("numpy", "torch", "triton")

import latune
import torch
from triton_set import FUNCTIONS, KINDS, SETTINGS

TYPES = {"float": torch.float32, "half": torch.float16, "float8_e4m3": torch.float8_e4m3fn}


def on_the_card(kind, arguments):
    return [
        torch.from_numpy(each).cuda().view(TYPES[element]) if each.ndim else each.item()
        for element, each in zip(kind.types, arguments, strict=True)
    ]


def with_slow_default(function):
    """The default is made so slow that any candidate which passes the check wins."""

    def launch(out, a, b, c=None, d=None, e=None, *, VARIANT):
        function(*(each for each in (out, a, b, c, d, e) if each is not None), **SETTINGS[VARIANT])
        if VARIANT == "plain":
            torch.cuda._sleep(2_000_000)

    return launch


class CandidatesInTriton(Contest):
    def false_labels(self, kind):
        def run(name, arguments):
            passed = on_the_card(kind, arguments)
            FUNCTIONS[kind.name](*passed, **SETTINGS[name])
            arguments[0].view("uint8")[:] = passed[0].view(torch.uint8).cpu().numpy()

        return kind.false_labels(run)

    def test_the_labels_are_true(self):
        found = [line for kind in KINDS for line in self.false_labels(kind)]
        self.assertFalse(found, "\n" + "\n".join(found))

    def test_the_right_ones_win_and_no_others(self):
        def race(kind, name):
            db = self.new_database()
            tuner = latune.autotune({"VARIANT": ["plain", name]}, outputs=["out"], database=db)
            tuner(with_slow_default(FUNCTIONS[kind.name]))(
                *on_the_card(kind, kind.make_arguments("tame"))
            )
            return self.outcome(db, name)

        self.hold(KINDS, race, jobs=1)


if __name__ == "__main__":
    if torch.cuda.get_device_capability() < (8, 9):
        print("skipped: the card has no 8-bit reals")
        sys.exit(SKIPPED)
    run_or_skip()
