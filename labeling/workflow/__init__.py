"""How answers and votes become gold."""
