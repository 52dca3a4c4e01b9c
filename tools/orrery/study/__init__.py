"""The driver of `orrery study`: sensitivity analysis, calibration and optimisation."""
