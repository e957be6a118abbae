"""Measures what a candidate that faults adds to a sweep, when a tenth of them do."""

from pathlib import Path

import own

COUNT = 1 << 24


def sweep(faults: int) -> own.Sweep:
    source = ["--source", Path(__file__).with_name("faulting.cu"), "--kernel", "scale"]
    knobs = ["--knob", "BLOCK_X=256", "--knob", "VERSION=1:100", f"-DFAULTS={faults}"]
    arguments = [f"--arg={spec}:{COUNT}" for spec in ("out:float", "in:float", "int")]
    return own.sweep(*source, "--volume", COUNT, *knobs, *arguments)


def main() -> None:
    clean, faulty = sweep(0), sweep(1)
    faults = sum(trial.status != "ok" for trial in faulty.trials)
    print(
        f"{len(clean.trials)} candidates take {clean.seconds:.1f} s, and {faulty.seconds:.1f} s "
        f"when {faults} of them fault: {(faulty.seconds - clean.seconds) / faults:.2f} s for each"
    )


if __name__ == "__main__":
    main()
