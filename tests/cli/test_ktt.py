"""KTT's results, synthetic, in the three forms in which it writes them."""

import json

from support import Case, run_or_skip

# Each has the knobs ROWS and SHARE, a time in microseconds, and KTT's and T4's words for its status.
ROWS = [
    (1, 0.5, 900.0, "Ok", "correct"),
    (16, 0.5, 250.0, "Ok", "correct"),
    (2, 2.0, 500.0, "Ok", "correct"),
    (4, 0.5, 10.0, "ValidationFailed", "correctness"),
    (8, 0.5, 0.0, "CompilationFailed", "compile"),
    (32, 0.5, 0.0, "DeviceLimitsExceeded", "runtime"),
]
STATUSES = ["ok", "ok", "ok", "wrong", "compile_failed", "launch_failed"]
DEVICE = "synthetic A100"


def own(unit="Microseconds", scale=1):
    results = [
        {
            "KernelName": "rows",
            "Status": status,
            "TotalDuration": time * scale,
            "CompilationOverhead": 90000 * scale,
            "Configuration": [{"Name": "ROWS", "Value": rows}, {"Name": "SHARE", "Value": share}],
            "ComputationResults": [
                {
                    "EnergyConsumption": rows / 10,
                    "ProfilingData": {"Counters": [{"Name": "hits", "Value": share}]},
                }
            ],
        }
        for rows, share, time, status, _ in ROWS
    ]
    return {"Metadata": {"Device": DEVICE, "TimeUnit": unit}, "Results": results}


def t4(name, unit, spell):
    results = [
        {
            "configuration": {"ROWS": spell(rows), "SHARE": spell(share)},
            "objectives": [name],
            "times": {"compilation_time": 90000.0, "runtimes": [time]},
            "invalidity": invalidity,
            "measurements": [{"name": name, "value": time, "unit": unit}],
        }
        for rows, share, time, _, invalidity in ROWS
    ]
    return {"schema_version": "1.0.0", "results": results}


def converted():
    return t4("TotalDuration", "Microseconds", lambda value: value)


def saved_as_t4():
    content = t4("time", "", lambda value: str(value) if isinstance(value, int) else f"{value:f}")
    return content | {
        "metadata": {"autotuner": "KTT", "device": DEVICE, "timeunit": "microseconds"}
    }


class Ktt(Case):
    def command(self, content, *flags):
        (self.dir / "in").write_text(content if isinstance(content, str) else json.dumps(content))
        return ["import", "in", "--volume", "1024", *flags]

    def test_each_form_gives_the_same_trials(self):
        labels = "--device", DEVICE, "--kernel", "rows"
        for content, *flags in [
            [own()],
            [own("Nanoseconds", 1000), "--minimize", "TotalDuration"],
            [converted(), *labels],
            [converted(), *labels, "--minimize", "TotalDuration"],
            [saved_as_t4(), "--kernel", "rows"],
        ]:
            (self.dir / "t.db").unlink(missing_ok=True)
            self.latune(*self.command(content, *flags))
            self.assertEqual(
                self.sql("SELECT device, kernel, variant, params, round(time_us, 6) FROM tunings"),
                [(DEVICE, "rows", "", '{"ROWS":16,"SHARE":0.5}', 250)],
            )
            self.assertEqual(
                [row[0] for row in self.sql("SELECT status FROM trials ORDER BY trial_id")],
                STATUSES,
            )
            cache = json.loads(self.latune("export", "--format", "kernel-tuner").stdout)["cache"]
            self.assertAlmostEqual(cache["2,2.0"]["compile_time"], 90)
            self.latune("replay", "--strategy", "random", "--budget", 2)

    def test_its_energy_or_a_counter_can_be_the_objective(self):
        for flag, name, rows in ("--minimize", "energy", 1), ("--maximize", "hits", 2):
            self.latune(*self.command(own(), flag, name, "--db", name))
            self.assertEqual(
                json.loads(self.sql("SELECT params FROM tunings", db=name)[0][0])["ROWS"], rows
            )

    def test_a_refusal_names_the_cause(self):
        text = json.dumps(own())
        for content, part in [
            (text.replace('"rows"', '"other"', 1), "kernel 'rows', and the first of 'other'"),
            (text.replace("TimeUnit", "Unit"), "Metadata.TimeUnit"),
            (text.replace("Microseconds", "Minutes"), "time unit 'Minutes'"),
            (text.replace('"Ok"', '"Fine"'), "Status 'Fine'"),
            (text.replace('"Name": "SHARE", ', ""), "knob 2 needs a Name"),
            ('<?xml version="1.0"?>\n<Metadata/>', "OutputFormat::JSON"),
        ]:
            self.refuses(self.command(content), 1, part)


if __name__ == "__main__":
    run_or_skip()
