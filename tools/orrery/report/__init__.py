"""orrery-report: an experiment as one self-contained page of tables and figures."""
