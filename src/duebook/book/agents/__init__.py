"""An agent's checklist, and its briefing."""
