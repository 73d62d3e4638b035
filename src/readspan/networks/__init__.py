"""Torch modules. Only `readspan.training` imports them."""
