"""One check per plugin row. Each raises `Breach`, or returns if the row holds."""
