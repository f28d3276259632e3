"""One module per benchmark, each with a docstring and a function measure(folder)."""
