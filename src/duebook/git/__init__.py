"""Running git. No other package runs it."""
