"""What is fitted after training: calibration, ensemble weights and the ranker."""
