"""The routes under /v1, one module for each part of memory. Each route is one call on Memory."""
