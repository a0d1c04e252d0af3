"""Running a model's Python in a process of its own, for users who switch that on."""
