"""Coverage-guided fuzzing of the entry points, on their freestanding C."""
