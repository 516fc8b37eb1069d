"""Taking work: what is next, claims, and what comes with a claim or is noted of it."""
