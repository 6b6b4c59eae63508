"""The librarian arranges records as topic documents. It moves filings only, so it cannot lose or double a fact."""
