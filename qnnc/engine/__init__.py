"""Numba kernels. Arrays in, arrays out; no quantum SDK is imported.

A circuit is data: `statevector` and `density` assemble it into a `Program` for one small register
machine (`machine`), whose registers hold one number for each of a block of rows.
"""
