"""The protocols that standard clients speak, as thin translations onto threads, runs and frames."""
