"""Adapters for Cirq, Qiskit, Qiskit Machine Learning and PennyLane.

Every Qiskit `transpile` call loads this file, so it imports nothing.
"""
