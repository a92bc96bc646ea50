"""The one way in: forms, the API, imports and the demo all write through these functions."""
