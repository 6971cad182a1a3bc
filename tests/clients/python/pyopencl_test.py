"""Runs PyOpenCL's arrays, generated kernels and program binaries on the driver."""

import unittest

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl.clrandom import PhiloxGenerator
from pyopencl.scan import InclusiveScanKernel

AXPY = """
kernel void axpy(float a, global const __bf16* x, global __bf16* y) {
  size_t i = get_global_id(0);
  y[i] = a * (float)x[i] + (float)y[i];
}
"""


def narrow(values):
    """The bits of the nearest bfloat16 values, ties to even."""
    words = values.view(np.uint32)
    return ((words + 0x7FFF + ((words >> 16) & 1)) >> 16).astype(np.uint16)


def widen(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32)


class PyOpenCLTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        (platform,) = (found for found in cl.get_platforms() if found.name == "Lanewise")
        cls.context = cl.Context(platform.get_devices())
        cls.queue = cl.CommandQueue(cls.context)

    def setUp(self):
        self.random = np.random.default_rng(1)

    def test_array_arithmetic(self):
        a, b = self.random.integers(-1000, 1000, (2, 100_003)).astype(np.float32)
        x, y = (cl_array.to_device(self.queue, values) for values in (a, b))
        np.testing.assert_array_equal((x * y + x).get(), a * b + a)

    def test_reduction(self):
        values = self.random.integers(-1000, 1000, 100_003, np.int32)
        self.assertEqual(cl_array.sum(cl_array.to_device(self.queue, values)).get(), values.sum())

    def test_scan(self):
        values = self.random.integers(-1000, 1000, 100_003, np.int32)
        array = cl_array.to_device(self.queue, values)
        InclusiveScanKernel(self.context, np.int32, "a + b", neutral="0")(array)
        np.testing.assert_array_equal(array.get(), values.cumsum())

    def test_random_numbers_are_uniform(self):
        values = PhiloxGenerator(self.context, seed=1).uniform(self.queue, 100_000, np.float32)
        counts, _ = np.histogram(values.get(), bins=10, range=(0, 1))
        self.assertEqual(counts.sum(), 100_000)
        np.testing.assert_allclose(counts, 10_000, rtol=0.05)

    def test_bfloat16_kernel_from_source_and_from_its_binary(self):
        source = cl.Program(self.context, AXPY).build()
        binary = cl.Program(self.context, self.context.devices, source.binaries).build()
        x, y = narrow(self.random.standard_normal((2, 1001), np.float32))
        for program in (source, binary):
            inputs, result = (cl_array.to_device(self.queue, values) for values in (x, y))
            program.axpy(self.queue, x.shape, None, np.float32(2), inputs.data, result.data)
            np.testing.assert_array_equal(result.get(), narrow(2 * widen(x) + widen(y)))

    def test_failed_build_names_the_cause(self):
        with self.assertRaisesRegex(cl.RuntimeError, "undeclared identifier 'missing'"):
            cl.Program(self.context, "kernel void k(global int* out) { *out = missing; }").build()


if __name__ == "__main__":
    unittest.main()
