"""Every write. A function that needs a lock says so."""
