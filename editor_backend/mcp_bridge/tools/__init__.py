"""The tools: what each one takes, how it is listed, and which ones an agent is offered."""
