"""The Qiskit pass, its plugins, and runs on primitives. Every `transpile` call loads this file."""
