"""Runs tasks, keeps their rows, and writes the page."""
