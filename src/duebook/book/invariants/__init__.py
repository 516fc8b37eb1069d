"""What must hold after any write, whichever command made it."""
