"""Tokens with offsets, word vectors, features and windows."""
