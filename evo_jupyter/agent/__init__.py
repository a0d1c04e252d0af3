"""The model backbone: a tool-calling loop through LiteLLM."""
