"""What the servers do unasked: one scheduler, and the process that runs a job."""
