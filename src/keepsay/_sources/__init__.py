"""Where events come from: exports, documents, screens and audio. A source only produces drafts."""
