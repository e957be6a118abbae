"""Which objects may be copied attribute by attribute."""

import ctypes
import threading
import unittest

from latune._copies.kinds import is_plain_object


class Spec(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("basicsize", ctypes.c_int),
        ("itemsize", ctypes.c_int),
        ("flags", ctypes.c_uint),
        ("slots", ctypes.c_void_p),
    )


class Kinds(unittest.TestCase):
    def test_classes_written_in_python_are_plain(self):
        slotted = type("Slotted", (), {"__slots__": ("a", "b", "__weakref__")})
        for bases in (), (slotted,), (threading.local,):
            self.assertTrue(is_plain_object(type("Kind", bases, {})()))
        self.assertTrue(is_plain_object(slotted()))

    def test_a_type_with_fields_in_c_is_not(self):
        """Such are the functions of Cython 3.1, and a call of an empty one crashes."""
        no_slots = ctypes.create_string_buffer(16)
        spec = Spec(b"extension.Kind", object.__basicsize__ + 8, 0, 0, ctypes.addressof(no_slots))
        make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p)
        kind = make(("PyType_FromSpec", ctypes.pythonapi))(ctypes.addressof(spec))
        self.assertFalse(is_plain_object(kind()))


if __name__ == "__main__":
    unittest.main()
