"""Both papers' experiments, and the same measures for any pass. `qnnc.run_study` runs one by name."""
