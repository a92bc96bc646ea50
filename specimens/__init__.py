"""What was observed: projects, materials, mixes, specimens, readings and results."""
