"""What a user sees of a compilation: the summary, the page and the output folder."""
