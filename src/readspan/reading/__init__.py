"""Model folders, backends, decoding, calibration and the Reader."""
