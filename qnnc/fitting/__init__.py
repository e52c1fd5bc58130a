"""Objectives and optimisers, each independent of the other, between models and the engine."""
