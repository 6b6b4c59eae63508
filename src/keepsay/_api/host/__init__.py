"""What the command line, the servers and the hooks need beyond Memory's public methods. None of it is public."""
