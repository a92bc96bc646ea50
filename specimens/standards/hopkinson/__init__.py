"""The split Hopkinson pressure bar: from two gauges' trace to energies, equilibrium and stress-strain.

`trace.trace_from` reads a trace from a table, and `shot.analyse` reduces it.
"""
