"""Topic documents as users meet them: listed, read, searched, edited and exported."""
