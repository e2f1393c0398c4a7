"""How an image becomes gold: rounds, seats, answers and votes."""
