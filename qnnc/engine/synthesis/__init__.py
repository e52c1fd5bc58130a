"""Kernels that fit a circuit of a few qubits to a matrix, fast enough to try thousands of structures."""
