"""The notebook widgets: pages, kept in step with a browser."""
