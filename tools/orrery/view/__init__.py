"""`orrery view`: one run as a web page that plays it, or as pictures."""
