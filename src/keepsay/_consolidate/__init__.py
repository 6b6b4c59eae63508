"""The slow path: what the log means, as records, edges and topics."""
