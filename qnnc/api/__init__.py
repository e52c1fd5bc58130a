"""The public calls, one file for each job. `qnnc` exports them and imports each on first use."""
