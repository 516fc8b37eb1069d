"""Records, the transaction, what a caller sees, and the shape of a command."""
