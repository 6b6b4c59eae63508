"""Drop-in parts for agent frameworks. Import the one you need: each loads its own framework."""
