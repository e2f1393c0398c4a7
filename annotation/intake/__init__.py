"""How images enter a project: uploads, watched locations and screening."""
