"""The managers' LLM form: one call routes a sheet of events, then up to six run side by side."""
