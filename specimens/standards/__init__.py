"""The arithmetic of the test standards: pure functions, no Django.

docs/standards.md gives the equations, and says which limits are a standard's and which are our own. A
constant marked "heuristic" is our own and has no derivation.
"""
