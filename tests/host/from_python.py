# SPDX-License-Identifier: MIT
"""libfib loads into an interpreter, which has little static TLS to spare, and works there."""

import ctypes
import socket
import struct
import sys

fib = ctypes.CDLL(sys.argv[1])
table = ctypes.c_void_p()
layout = "Nii"  # size, family, engine
opts = struct.pack(layout, struct.calcsize(layout), socket.AF_INET6, 0)
address = socket.inet_pton(socket.AF_INET6, "2001:db8::")
route = struct.pack("16sBBxx20xII", address, 32, socket.AF_INET6, 0, 7)

assert fib.fib_create(ctypes.byref(table), opts) == 0
assert fib.fib_add(table, route) == 0
assert fib.fib_lookup6(table, address) == 7
fib.fib_destroy(table)
