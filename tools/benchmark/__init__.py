"""Size and speed beside the peers, by the method in docs/benchmarks.md. Run `python -m tools.benchmark --help`."""
