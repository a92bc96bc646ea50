"""The service layer. Forms, the API, imports and the demo all write through these functions."""
