"""Small synthetic spaces in Kernel Tuner's and T4's formats."""

import itertools
import json

HOSTILE = "=<script>`touch ran`'\";\nEOD\nsystem('touch ran') ../a_b ]]> &@x\\"
KNOBS = {"block_size_x": [16, 32, 48, 64, 128], "tile": [1, 2, 3, 4], "mode": ["a", "b", True]}


def synthetic_time(block, tile, mode):
    """Milliseconds. The best is block 48, tile 3, mode b, which no hint favours."""
    if block == 128 and tile > 2:
        return "RuntimeFailedConfig" if tile == 3 else "CompilationFailedConfig"
    return 0.1 + abs(block - 48) / 170 + abs(tile - 3) / 7 + {"a": 0.31, "b": 0, True: 0.53}[mode]


def cache(device="synthetic A100", time=synthetic_time, size=(64, 32)):
    entries = {}
    for values in itertools.product(*KNOBS.values()):
        entries[",".join(map(str, values))] = {
            **dict(zip(KNOBS, values, strict=True)),
            "time": time(*values),
            "times": [30.0, 31.0, 32.0],
            "compile_time": 1000.0,
            "verification_time": 0,
            "benchmark_time": 500.0,
            "GFLOP/s": 7.5,
            "timestamp": "2020-01-02 03:04:05.678+00:00",
        }
    return {
        "device_name": device,
        "kernel_name": "synthetic",
        "problem_size": list(size),
        "tune_params_keys": list(KNOBS),
        "tune_params": KNOBS,
        "objective": "time",
        "cache": entries,
    }


def t4(unit="miliseconds", scale=1):
    invalidity = {"RuntimeFailedConfig": "runtime", "CompilationFailedConfig": "compile"}
    results = []
    for entry in cache()["cache"].values():
        time = entry["time"]
        value = time if time in invalidity else time * scale
        results.append(
            {
                "configuration": {name: entry[name] for name in KNOBS},
                "times": {"compilation": 1000.0 * scale},
                "invalidity": invalidity.get(time, "correct"),
                "measurements": [{"name": "time", "value": value, "unit": ""}],
            }
        )
    return {"metadata": {"timeunit": unit}, "results": results, "schema_version": "1.0.0"}


def import_cache(case, content=None):
    (case.dir / "space.json").write_text(json.dumps(content or cache()))
    return case.latune("import", "space.json")
