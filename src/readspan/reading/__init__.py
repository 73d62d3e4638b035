"""From a context to its ranked spans, their scores, and the choice to abstain."""
