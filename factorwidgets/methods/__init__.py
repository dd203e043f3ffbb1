"""The analyses. Each only chooses which columns count, and how much."""
