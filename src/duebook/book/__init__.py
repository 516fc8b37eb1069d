"""Every rule of the book. The doors only translate to and from the commands here."""
