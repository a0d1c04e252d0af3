"""Questions about change over time: why it changed, one period against another, growth."""
