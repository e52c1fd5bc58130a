"""Figures from the rows and the summary of a study. Nothing here runs a model."""
