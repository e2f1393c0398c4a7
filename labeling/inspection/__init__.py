"""From a prediction to a verdict on a cell."""
