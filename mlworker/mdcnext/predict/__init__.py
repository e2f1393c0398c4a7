"""From frames to endpoints. Only `runner` needs torch, so a station shares the rest."""
