"""Email, from mailboxes and single files."""
