"""The built-in backbone, a small compiler: words -> linked items -> typed plan -> SQL."""
