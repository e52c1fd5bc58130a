"""Runs a recipe, keeps the frontier, picks, and has the pick checked."""
