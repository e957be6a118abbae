"""Arrays that are known only through DLPack: stand-ins for other libraries', and JAX's."""

import ctypes
import importlib.util
import os
import unittest

import latune
from latune import _arrays, _dlpack
from synthetic import KNOBS, SCALE, N, PythonCase, linger, np, scale_arguments
from test_kernel import OnlyDLPack, scale_kernel

HAS_VERSIONS = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


class Unversioned(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class Managed(Unversioned):
    """It says what CuPy says of managed memory on GPU 1."""

    def __dlpack_device__(self):
        return 13, 1

    def __dlpack__(self, stream=None):
        capsule = super().__dlpack__()
        address = _dlpack.pointer_of(capsule, b"dltensor")
        (ctypes.c_int32 * 2).from_address(address + 8)[:] = 13, 1
        return capsule


def frozen(array):
    array = array.copy()
    array.flags.writeable = False
    return OnlyDLPack(array)


class Reversed(Unversioned):
    """Its stride of -1 is as CuPy 14 exports it for floats."""

    def __dlpack__(self, stream=None):
        capsule = super().__dlpack__()
        _dlpack.Tensor.from_address(_dlpack.pointer_of(capsule, b"dltensor")).strides[0] = 2**62 - 1
        return capsule


class StandIns(PythonCase):
    def test_a_stride_that_has_wrapped_is_negative(self):
        array = np.zeros(4, np.float32)
        self.assertEqual(_arrays.view_of(Reversed(array[::-1])).span(), (array.ctypes.data, 16))

    def test_managed_memory_is_its_gpus(self):
        view = _arrays.view_of(Managed(array := np.zeros(4, np.float32)))
        self.assertEqual((view.address, view.device), (array.ctypes.data, 1))

    @unittest.skipUnless(HAS_VERSIONS, "needs NumPy 2.1")
    def test_a_read_only_array_may_be_an_input_and_no_output(self):
        out, values, *numbers = scale_arguments()
        kernel = scale_kernel()
        kernel(N, Unversioned(out), frozen(values), *numbers)
        np.testing.assert_array_equal(out, 3 * values)
        with self.assertRaisesRegex(latune.ArgumentError, "position 0 is read-only"):
            kernel(N, frozen(out), values, *numbers)

    @unittest.skipUnless(HAS_VERSIONS, "needs NumPy 2.1")
    def test_a_read_only_result_is_checked(self):
        @latune.autotune(KNOBS)
        def double(x, U):
            linger(U)
            return frozen(2 * np.from_dlpack(x) + (U == 8))

        self.assertEqual(double(frozen(np.ones(2))).array.tolist(), [2, 2])
        self.assertEqual(double.info().params, {"U": 4})

    def test_a_wrapped_array_is_updated_once(self):
        @latune.autotune(KNOBS, updates=["total"])
        def add(total, U):
            linger(U)
            total.array += 1 + (U == 8)

        add(total := Unversioned(np.ones(2)))
        self.assertEqual((total.array.tolist(), add.info().params), ([2, 2], {"U": 4}))

    def test_none_is_a_null_pointer(self):
        source = SCALE.replace("factor * in[i]", "factor * (in ? in[i] : i + 1)")
        out, _, *numbers = scale_arguments()
        kernel = scale_kernel(source)
        kernel(N, out, None, *numbers)
        self.assertEqual((out[1], kernel.info().origin), (6, "tuned"))
        copies = latune.run_kernel("scale", source, N, [0 * out, None, *numbers], {"U": 1})
        self.assertEqual((copies[0][1], copies[1]), (6, None))
        with self.assertRaisesRegex(latune.ArgumentError, "nothing would be checked"):
            kernel(N, None, out, *numbers)


class JaxTests:
    def test_a_result_is_checked_and_never_written(self):
        import jax.numpy as jnp

        @latune.autotune({"way": [0, 1, 2]})
        def double(x, way):
            return (2 * x, x + x, 3 * x)[way], x

        doubled, same = double(x := jnp.arange(64.0))
        self.assertEqual((doubled[3], same[3], x[3]), (6, 3, 3))
        found = {row["way"]: row["status"] for row in latune.trials()}
        self.assertEqual(found, {0: "ok", 1: "ok", 2: "wrong"})

    def test_a_function_that_donates_or_is_traced_runs_untuned(self):
        import jax

        donating = jax.jit(lambda x: x + 1, donate_argnums=0)
        step = latune.autotune(KNOBS)(lambda x, U: donating(x))
        with self.assertLogs("latune", "WARNING") as logged:
            self.assertEqual(step(jax.numpy.ones(64))[0], 2)
            self.assertEqual(jax.jit(step)(jax.numpy.ones(64))[0], 2)
        self.assertEqual(len(logged.output), 2)


@unittest.skipUnless(importlib.util.find_spec("jax"), "needs JAX")
class JaxOnTheCpu(JaxTests, PythonCase):
    pass


if __name__ == "__main__":
    os.environ["JAX_PLATFORMS"] = "cpu"
    unittest.main()
