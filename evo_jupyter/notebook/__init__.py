"""The magics. `%load_ext` imports these modules, so they import anything heavy only on use."""
