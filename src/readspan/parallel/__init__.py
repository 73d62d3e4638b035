"""Share work between threads, processes and the workers of a cluster."""
