"""The benchmarks of `scripts/bench`. Each is a module whose `measure` takes the plan, and yields figures."""
