"""`Memory` on a server. Signatures and types come from `Memory`, and routes from the server's OpenAPI document."""
