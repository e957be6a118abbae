"""The structs, callbacks and constants of include/latune."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint,
    c_uint16,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any

VALUE, IN, OUT, INOUT, VARYING, SCRATCH = 0, 1, 2, 3, 32, 64
REPEATABLE, KERNEL_TUNER, ALWAYS_COMPARE, NO_MARGINS, OWN_COPIES = 2, 4, 8, 16, 32
SAME_BITS, ANY_TYPES, PEERS, MAY_DIFFER, NO_MACROS = 64, 256, 512, 1024, 2048
ONLY_TIMES, FINDS_SUMS, NO_HINTS = 4096, 8192, 16384
REASON_BYTES = 256
ERROR_LAUNCH, ERROR_CAPTURE, ERROR_NEEDS_TRIALS = 5, 11, 14
RETUNE, METRICS_FOR_ALL, CHECK_ALL = 1, 8, 32
DEVICE_CPU = -1
STOP = -(2**31)
PLACEHOLDERS = 1 << 62
ARGUMENT = "PNI?3x"  # latune_argument, for the module struct; any object may go in its padding
NO_POINT = NO_TRIAL = c_size_t(-1).value


def members(**by_name: Any) -> list[tuple[str, Any]]:
    return list(by_name.items())


class Sized(Structure):
    """A struct that starts with its own size. Text for its members is encoded."""

    def __init__(self, **given: Any) -> None:
        encoded = {name: encode(value) for name, value in given.items() if value is not None}
        super().__init__(sizeof(self), **encoded)


def encode(value: Any) -> Any:
    return value.encode(errors="surrogateescape") if isinstance(value, str) else value


def decode(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def string_list(strings: list[str]) -> Any:
    return (c_char_p * (len(strings) + 1))(*map(encode, strings))


class Launch(Sized):
    _fields_ = members(
        size=c_size_t,
        stream=c_void_p,
        block=c_uint * 3,
        grid=c_uint * 3,
        shared_bytes=c_uint,
        knobs=c_void_p,
        arguments=c_void_p,
        user_data=c_void_p,
        labels=POINTER(c_char_p),
        reason=POINTER(c_char * REASON_BYTES),
    )


class Build(Sized):
    _fields_ = members(
        size=c_size_t,
        identity=c_uint64,
        registers=c_int,
        spill_bytes=c_int,
        seconds=c_double,
        reason=c_char * REASON_BYTES,
    )


class Progress(Sized):
    _fields_ = members(size=c_size_t, fraction=c_double, trials=c_size_t, best_us=c_double)


class Knob(Structure):
    _fields_ = members(
        name=c_char_p, count=c_size_t, labels=POINTER(c_char_p), numbers=POINTER(c_double)
    )


class Search(Sized):
    _fields_ = members(
        size=c_size_t,
        knob_count=c_size_t,
        point_count=c_size_t,
        knobs=POINTER(Knob),
        points=POINTER(c_uint16),
        budget=c_size_t,
        seed=c_uint64,
        options=POINTER(c_double),
        prior=POINTER(c_double),
        batch=c_size_t,
        compile_seconds=POINTER(c_double),
    )


LogCallback = CFUNCTYPE(None, c_int, c_char_p, c_void_p)
Launcher = CFUNCTYPE(c_int, POINTER(Launch))
Resetter = Collector = CFUNCTYPE(c_int, c_void_p)
Expecter = CFUNCTYPE(c_void_p, c_size_t, c_void_p)
Voucher = CFUNCTYPE(c_int, POINTER(c_char_p), c_void_p)
Builder = CFUNCTYPE(c_int, POINTER(c_char_p), POINTER(Build), c_void_p)
Comparer = CFUNCTYPE(c_int, c_size_t, c_void_p, c_void_p, c_size_t, c_void_p)
Filter = RowCallback = CFUNCTYPE(c_int, c_char_p, c_void_p)
Sieve = CFUNCTYPE(c_int, c_char_p, c_void_p, c_size_t, c_void_p, c_void_p)
Generator = CFUNCTYPE(c_void_p, c_char_p, c_void_p)
ProgressCallback = CFUNCTYPE(c_int, POINTER(Progress), c_void_p)
Scorer = CFUNCTYPE(c_double, c_char_p, c_double, c_void_p)
Start = CFUNCTYPE(c_void_p, POINTER(Search))
Ask = CFUNCTYPE(c_size_t, c_void_p)
Tell = CFUNCTYPE(None, c_void_p, c_size_t, c_double)
Stop = CFUNCTYPE(None, c_void_p)


class Strategy(Sized):
    _fields_ = members(
        size=c_size_t,
        name=c_char_p,
        description=c_char_p,
        options=c_void_p,
        start=Start,
        ask=Ask,
        tell=Tell,
        stop=Stop,
    )


class Options(Sized):
    _fields_ = members(
        size=c_size_t,
        device=c_int,
        policy=c_int,
        database=c_char_p,
        tuning_seconds=c_double,
        deadline_seconds=c_double,
        log=LogCallback,
        log_data=c_void_p,
        ranks=c_void_p,
        objective=c_char_p,
    )


class Info(Sized):
    _fields_ = members(
        size=c_size_t,
        device=c_char_p,
        origin=c_int,
        block=c_uint,
        grid=c_uint,
        shared_bytes=c_uint,
        params=c_char_p,
        trials=c_size_t,
        compiles=c_size_t,
        preparing_seconds=c_double,
        rejection=c_char_p,
        is_settled=c_int,
        is_settled_for_any_reals=c_int,
    )


class Card(Sized):
    _fields_ = members(
        size=c_size_t,
        energy_j=c_double,
        clock_mhz=c_double,
        memory_clock_mhz=c_double,
        temperature_c=c_double,
    )


class KernelOptions(Sized):
    _fields_ = members(
        size=c_size_t,
        name=c_char_p,
        problem=c_size_t * 3,
        source_file=c_char_p,
        source_text=c_char_p,
        compiler_options=POINTER(c_char_p),
        launcher=Launcher,
        user_data=c_void_p,
        version=c_char_p,
        block=c_uint * 3,
        knobs=c_char_p,
        constraint=c_char_p,
        shared_bytes=c_char_p,
        covers=c_char_p,
        flags=c_uint,
        tolerance=c_double,
        flops=c_double,
        bytes=c_double,
        problem_file=c_char_p,
        arguments=POINTER(c_char_p),
        block_size=c_char_p,
        grid_size=c_char_p,
        cluster=c_char_p,
        carveout=c_char_p,
        compiler=c_char_p,
        reference=c_char_p,
        reference_block=c_char_p,
        comparer=Comparer,
        filter=Filter,
        generator=Generator,
        progress=ProgressCallback,
        objective=c_char_p,
        domain=c_char_p,
        directory=c_char_p,
        resetter=Resetter,
        collector=Collector,
        expecter=Expecter,
        cache=c_char_p,
        voucher=Voucher,
        builder=Builder,
        sieve=Sieve,
        work_knobs=c_char_p,
    )

    def __init__(self, **given: Any) -> None:
        super().__init__(tolerance=float("nan"), **given)


class Content(Structure):
    _fields_ = members(initial=c_void_p, expected=c_void_p)


class TuneOptions(Sized):
    _fields_ = members(
        size=c_size_t,
        arguments=c_char_p,
        argument_count=c_size_t,
        strategy=c_char_p,
        strategy_options=c_char_p,
        plugin=c_char_p,
        budget=c_size_t,
        seconds=c_double,
        seed=c_uint64,
        jobs=c_size_t,
        batch=c_size_t,
        samples=c_int,
        metrics=c_char_p,
        flags=c_uint,
        shard=c_int,
        shards=c_int,
        progress=ProgressCallback,
        user_data=c_void_p,
        scorer=Scorer,
        own_strategy=POINTER(Strategy),
        contents=POINTER(Content),
        fraction=c_double,
        scored_knobs=c_char_p,
        most_samples=c_int,
    )

    def __init__(self, **given: Any) -> None:
        super().__init__(shards=1, **given)


class Summary(Sized):
    _fields_ = members(
        size=c_size_t,
        points=c_size_t,
        trials=c_size_t,
        winner=c_size_t,
        default_trial=c_size_t,
        seconds=c_double,
        was_stored=c_int,
        disturbed=c_int,
        kernel=c_char_p,
        compiler_flags=c_char_p,
        block=c_uint * 3,
        grid=c_uint * 3,
        shared_bytes=c_uint,
        stored_params=c_char_p,
        rejection=c_char_p,
        with_host=c_int,
        sustained=c_int,
    )


class Range(Sized):
    _fields_ = members(
        size=c_size_t,
        index=c_size_t,
        first=c_char_p,
        last=c_char_p,
        params=c_char_p,
        trial=c_size_t,
        loss=c_double,
    )


class Trial(Sized):
    _fields_ = members(
        size=c_size_t,
        params=c_char_p,
        status=c_char_p,
        detail=c_char_p,
        time_us=c_double,
        spread_us=c_double,
        compile_us=c_double,
        samples=c_int,
        tied=c_int,
        registers=c_int,
        spill_bytes=c_int,
        static_shared_bytes=c_int,
        benchmark_us=c_double,
        extra=c_char_p,
        objective=c_double,
        energy_j=c_double,
        cold_us=c_double,
    )


class RecordedSpace(Sized):
    _fields_ = members(
        size=c_size_t,
        database=c_char_p,
        kernel=c_char_p,
        device=c_char_p,
        volume=c_char_p,
        precision=c_char_p,
        variant=c_char_p,
        allowed_by=POINTER(KernelOptions),
    )
