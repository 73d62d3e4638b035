"""Which of the spans found in many passages is right, and how likely that is."""
