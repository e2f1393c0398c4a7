"""Reading projects, their guidelines and where people have got to."""
